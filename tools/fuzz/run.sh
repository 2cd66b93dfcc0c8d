#!/bin/bash
# Runs fuzz targets one after another, and ends with status 1 if any found a fault.
#   run.sh BUILD SECONDS [TARGET...]   fuzzes those targets, or all
#   run.sh BUILD again TARGET FILE     runs one input, and shows the whole report
set -euo pipefail

readonly build=$1 seconds=$2 inputs=tests/fuzz/inputs
shift 2

# Every run writes its input as files, so they go in memory if there is a place for that.
[[ -w /dev/shm ]] && parent=/dev/shm || parent=${TMPDIR:-/tmp}
work=$(mktemp -d "$parent/seecube-fuzz-XXXXXX")
trap 'rm -rf "$work"' EXIT
export TMPDIR=$work SEECUBE_THREADS=1 UBSAN_OPTIONS=print_stacktrace=1

run() {
    local -r target=$1
    FUZZ_TARGET=$target FUZZ_FOLDER=$(mktemp -d) "$build/seecube-fuzz" \
        -timeout=30 -malloc_limit_mb=512 "${@:2}"
}

# Seeds that the project has anyway, or that must be of the present format.
add_seeds() {
    local -r target=$1 corpus=$2
    local file
    case $target in
    table) cp tests/inputs/*/*.{csv,txt} "$corpus" ;;
    picl) cp tests/inputs/*/*.trf "$corpus" ;;
    colors) cp colormaps/*.colors "$corpus" ;;
    settings) build/seecube config --write "$corpus/defaults" ;;
    sct)
        for file in "$inputs"/table/seed-{events,clocks}; do
            build/seecube merge "$file" -o "$corpus/${file##*/}" >/dev/null 2>&1
        done
        ;;
    esac
}

fuzz() {
    local -r target=$1
    local -r corpus=$build/corpus/$target log=$build/$target.log TIMEFORMAT='CPU: %0U s + %0S s'
    local -rx ASAN_OPTIONS=quarantine_size_mb=8:malloc_context_size=2
    local verdict=ok
    mkdir -p "$corpus" "$build/found"
    add_seeds "$target" "$corpus"
    { time run "$target" -max_total_time="$seconds" -print_final_stats=1 -len_control=100 \
        -entropic=0 -dict=tools/fuzz/words.dict -artifact_prefix="$build/found/$target-" \
        "$corpus" "$inputs/$target"; } >"$log" 2>&1 || verdict=FAIL
    printf '%-4s %-12s %s runs, %s\n' $verdict "$target" \
        "$(sed -n 's/^stat::number_of_executed_units: *//p' "$log")" "$(tail -n 1 "$log")"
    [[ $verdict == ok ]] && return
    grep -E '^FAULT|runtime error|^SUMMARY|Test unit written' "$log" || tail "$log"
    return 1
}

if [[ $seconds == again ]]; then
    run "$@"
    exit
fi
(($# > 0)) || set -- $(ls "$inputs")
status=0
for target in "$@"; do
    if [[ ! -d $inputs/$target ]]; then
        echo "There is no fuzz target '$target'; choose from" $(ls "$inputs") >&2
        exit 2
    fi
    fuzz "$target" || status=1
done
exit $status
