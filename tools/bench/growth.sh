#!/bin/bash
# Grows a trace tenfold along each axis, and prints by how much each command's processor time grows.
# Linear cost gives 10, and quadratic cost 100. Every command but `merge` opens the merged file.
# The commands that replay a run many times get traces of a tenth of the size.
# Usage: growth.sh BUILD [AXIS...]
set -euo pipefail
export LC_ALL=C

declare -r here=$(dirname "$(realpath "$0")") build=$(realpath "$1")
declare -r work=$build/bench/growth seecube=$build/seecube
declare -ri most_seconds=10 most_ratio=25
source "$here/measure.sh"

# A row is its name, the axis of axes.awk, the smaller size, and options for every command.
declare -ra rows=(
    "events events 10000" "ranks ranks 3000" "tags tags 5000" "regions regions 3000" "marks marks 3000"
    "communicators communicators 1000" "depth depth 3000" "threads threads 3000"
    "in-flight in-flight 3000" "unmatched unmatched 5000" "chain chain 3000" "clocks clocks 1000"
    "hops hops 1000" "scatter scatter 4096"
    "all-cube alltoall 104858 --collectives model --topology hypercube:10"
    "all-torus alltoall 104858 --collectives model --topology torus:16x8x8"
    "all-fattree alltoall 104858 --collectives model --topology fattree:32x32"
    "all-dragonfly alltoall 104858 --collectives model --topology dragonfly:13x14x7"
)
declare -ra quick=(merge info messages dump state render top profile waits find compare)
declare -ra replaying=(report predict place) commands=("${quick[@]}" "${replaying[@]}")

# seconds COMMAND OPTION...   prints its processor time, "limit" if it ran out of that, or "fails".
seconds() {
    local -a words=("$1" "$work/run.sct")
    case $1 in
    merge) words=(merge "$work/run.csv" -o "$work/run.sct") ;;
    state) words+=(--at 50% --param channel.load) ;;
    render) words+=(-o "$work/out.png") ;;
    find) words+=("channel.messages > 0") ;;
    compare) words+=("$work/run.sct") ;;
    report | place) words+=(-o "$work/out.$1") ;;
    predict) words+=(--versus-bandwidth 1GB/s) ;;
    esac
    local TIMEFORMAT='%3U + %3S' times
    local -i status=0
    times=$(ulimit -S -c 0 -t $most_seconds && { time "$seecube" "${words[@]}" "${@:2}" &>/dev/null; } 2>&1) || status=$?
    case $status in
    0) calculate "$times" %.3f ;;
    152) echo limit ;; # SIGXCPU
    *) echo fails ;;
    esac
}

declare -A taken=()
declare worst=0 worst_at=

# measure_row NAME AXIS SIZE OPTION...
measure_row() {
    local command small large cell
    local -i step
    for step in 0 1 2; do
        awk -v "axis=$2" -v "n=$(($3 * 10 ** step / 10))" -f "$here/axes.awk" >"$work/run.csv"
        rm -f "$work/run.sct"
        local -a due=(merge)
        ((step == 0)) || due=("${quick[@]}")
        ((step == 2)) || due+=("${replaying[@]}")
        for command in "${due[@]}"; do
            taken[$command.small]=${taken[$command.large]:-}
            taken[$command.large]=$(seconds "$command" "${@:4}")
        done
    done
    printf '    %-14s' "$1"
    for command in "${commands[@]}"; do
        small=${taken[$command.small]} large=${taken[$command.large]}
        if [[ $small == [0-9]* && $large == [0-9]* ]]; then
            cell=$(calculate "$large / ($small + 0.001)" %.0f)
            printf ' %3s %5.2f' "$cell" "$large"
        else
            cell=1000
            printf ' %9s' "$([[ $large == [0-9]* ]] && echo "$small" || echo "$large")"
        fi
        ((cell <= worst)) || worst=$cell worst_at="$command, $1"
    done
    echo
}

trap 'rm -rf "$work"' EXIT
mkdir -p "$work"
echo "    Each cell is the ratio, and then the seconds for the larger trace."
printf '    %-14s' axis
printf ' %9s' "${commands[@]}"
echo
for row in "${rows[@]}"; do
    read -ra fields <<<"$row"
    if (($# == 1)) || [[ " ${*:2} " == *" ${fields[0]} "* ]]; then
        measure_row "${fields[@]}"
    fi
done
verdict "ten times any axis" "$worst times as long at worst ($worst_at)" "$worst" '<=' $most_ratio
