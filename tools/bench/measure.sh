# For the benchmark scripts to source: timing, medians, and the rows of the report.

declare -A samples=()

# calculate EXPRESSION [FORMAT]
calculate() {
    awk "BEGIN { printf \"${2:-%.6f}\", ($1) }"
}

# sample SERIES VALUE
sample() {
    samples[$1]+="$2"$'\n'
}

# Prints the median of a series.
median() {
    printf '%s' "${samples[$1]}" | sort -g |
        awk '{ value[NR] = $1 } END { printf "%.6f", (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2 }'
}

# Prints the standard error of that median, as it is for values that scatter normally.
median_error() {
    printf '%s' "${samples[$1]}" |
        awk '{ sum += $1; squares += $1 * $1 } END { printf "%.1f", 1.25 * sqrt(squares - sum * sum / NR) / NR }'
}

# Prints the last value of a series.
latest() {
    printf '%s' "${samples[$1]}" | tail -n 1
}

# Prints the least and the greatest.
range() {
    printf '%s' "${samples[$1]}" | sort -g | awk 'NR == 1 { least = $1 } END { printf "%.1f to %.1f", least, $1 }'
}

# measure NAME COMMAND...   adds to the series NAME (wall seconds), NAME.cpu and NAME.mib (peak
# resident memory), and leaves what the command wrote in the file $log. Fails if the command does.
measure() {
    local -r name=$1 start=$EPOCHREALTIME
    local user system kib
    shift
    if ! /usr/bin/time -o "$log.time" -f '%U %S %M' "$@" >"$log" 2>&1; then
        echo "This failed: $*" >&2
        tail -n 5 "$log" >&2
        return 1
    fi
    local -r end=$EPOCHREALTIME
    read -r user system kib <"$log.time"
    sample "$name" "$(calculate "$end - $start")"
    sample "$name.cpu" "$(calculate "$user + $system")"
    sample "$name.mib" "$(calculate "$kib / 1024")"
}

# show NAME TEXT   prints the medians of what `measure` found.
show() {
    printf '    %-44s %8.3f s %8.2f s of CPU %7.0f MiB\n' "$2" "$(median "$1")" "$(median "$1.cpu")" \
        "$(median "$1.mib")"
}

# ratio SERIES SERIES
ratio() {
    calculate "$(median "$1") / $(median "$2")" %.2f
}

# verdict WORK MEASURED VALUE RELATION LIMIT   prints a row; RELATION is <, <= or >=.
verdict() {
    local result=MISSED
    (($(calculate "$3 $4 $5" %d) == 0)) || result=met
    printf '%-7s %-40s %s (target %s %s)\n' "$result" "$1" "$2" "$4" "$5"
}
