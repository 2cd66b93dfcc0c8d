#!/bin/bash
# Measures Seecube against its targets, beside other tools. The two sides of a ratio take turns, so
# that a passing disturbance meets both. Inputs are kept in BUILD/bench, but for the largest.
# Usage: bench.sh BUILD [PART...]
# REPEATS (5) and STEPS (4000, of 256 messages each) in the environment make a shorter trial.
#
#   table      merging table files, with sound clocks and with bad ones; the size of the result
#   paje       merging Paje, beside pj_dump
#   picture    from Paje to a picture, beside ViTE
#   otf2       merging OTF2, beside otf2-print
#   longer     ten times the trace
#   growth     ten times each axis, for each command
#   range      top, profile and waits on a hundredth of a trace, and on one core and on all
#   export     frames on one core and on two
#   play       seeking, drawing and playing
#   draw       the rasteriser, beside cairo
#   collector  what recording costs a program, beside EZTrace
#   place      finding a placement for 4,096 ranks
#   predict    replaying a million messages, beside SimGrid
#   huge       100 million events in 512 MiB; it needs about 12 GB of disk
#   processes  merging with 1 to 8 MPI processes, and two against one
#   quick      all but huge and processes
#
# These run only if they are named:
#   hosts      merging on the four hosts of tools/real/cluster.sh; it needs root
#   billion    a billion events, or EVENTS=n, in 512 MiB; a billion need about 50 GB of disk
set -euo pipefail
export LC_ALL=C

declare -r here=$(dirname "$(realpath "$0")") build=$(realpath "$1")
declare -r work=$build/bench seecube=$build/seecube
declare -r log=$work/log out=$work/out
declare -ra quick=(table paje picture otf2 longer growth range export play draw collector place predict)
declare -ri steps=${STEPS:-4000} events_a_step=1280 repeats=${REPEATS:-5}
declare -ri slow_repeats=$(((repeats + 1) / 2))
source "$here/measure.sh"

# input FORMAT STEPS   prints the path of the workload, which it makes if need be.
input() {
    local -r path=$work/$1-$2
    if [[ ! $path -nt $build/seecube-workload ]]; then
        rm -rf "$path" "$path.new"
        "$build/seecube-workload" "$1" "$path.new" "$2"
        mv "$path.new" "$path"
        sync -f "$path"
    fi
    echo "$path"
}

# merge NAME INPUT STEPS [PREFIX...]   measures a merge, and fails unless it matched every message.
merge() {
    rm -f "$out/$1.sct"
    measure "$1" "${@:4}" "$seecube" merge "$2" -o "$out/$1.sct" &&
        "$seecube" info "$out/$1.sct" --json 2>/dev/null |
        jq -e ".matched == $3 * 256 and .reversed_after == 0" >/dev/null
}

megabytes() {
    calculate "$(du -sb "$1" | cut -f1) / 1e6" '%.0f MB'
}

part_table() {
    local -r sound=$(input table $steps) skewed=$(input skewed $steps)
    local -ri events=$((steps * events_a_step))
    for _ in $(seq $repeats); do
        merge table "$sound" $steps
        merge skewed "$skewed" $steps
    done
    show table "seecube merge, $(megabytes "$sound") of tables"
    show skewed "the same with bad clocks"
    local -r rate=$(calculate "$events / $(median table) / 1e6" %.2f) cost=$(ratio skewed table)
    local -r size=$(calculate "$(stat -c %s "$out/table.sct") / $events" %.1f)
    verdict "merge table files" "$rate million events a second" "$rate" '>=' 5
    verdict "merge with clock repair" "$cost times as long" "$cost" '<=' 2
    verdict ".sct size" "$size bytes an event" "$size" '<=' 32
}

part_paje() {
    local -r trace=$(input paje $steps)
    for _ in $(seq $repeats); do
        merge paje "$trace" $steps
        measure pj_dump pj_dump -q "$trace"
    done
    show paje "seecube merge, $(megabytes "$trace") of Paje"
    show pj_dump "pj_dump -q"
    local -r gain=$(ratio pj_dump paje)
    verdict "merge Paje" "$gain times as fast as pj_dump" "$gain" '>=' 12
}

part_picture() {
    # ViTE tells a format by the file's name.
    ln -sf "$(input paje $steps)" "$out/run.trace"
    local first whole
    for _ in $(seq $slow_repeats); do
        measure picture "$seecube" render "$out/run.trace" -o "$out/first.png"
        read -r first whole < <("$here/play.sh" "$build" open "$out/run.trace")
        sample window "$first"
        sample window.whole "$whole"
        measure vite env QT_QPA_PLATFORM=offscreen vite "$out/run.trace" -e "$out/first.svg"
        [[ -s $out/first.svg ]]
        rm "$out/first.svg"
    done
    show picture "seecube render, from Paje"
    printf '    %-44s %8.3f s\n' "the window, with the start of the run" "$(median window)" \
        "the window, with all of it" "$(median window.whole)"
    show vite "vite -e"
    echo "    Memory is the peak resident size. The system's cache of working files is not in it."
    local -r gain=$(ratio vite picture) thrift=$(ratio vite.mib picture.mib)
    local -r early=$(ratio vite window)
    verdict "Paje to a picture of the run's start" "$early times as fast as ViTE" "$early" '>=' 30
    verdict "Paje to a picture of the whole run" "$gain times as fast as ViTE" "$gain" '>=' 30
    verdict "Paje to first picture, memory" "ViTE takes $thrift times as much" "$thrift" '>=' 10
}

part_otf2() {
    local -r archive=$(input otf2 $steps)
    for _ in $(seq $repeats); do
        merge otf2 "$archive/traces.otf2" $steps
        measure otf2-print otf2-print --silent "$archive/traces.otf2"
    done
    show otf2 "seecube merge, $(megabytes "$archive") of OTF2"
    show otf2-print "otf2-print --silent"
    local -r cost=$(ratio otf2 otf2-print)
    verdict "merge OTF2" "$cost times as long as otf2-print" "$cost" '<=' 1.25
}

part_longer() {
    local -r short=$(input table $steps) long=$(input table $((10 * steps)))
    for _ in $(seq $slow_repeats); do
        merge short "$short" $steps
        merge long "$long" $((10 * steps))
    done
    show short "seecube merge, $(megabytes "$short") of tables"
    show long "seecube merge, $(megabytes "$long")"
    local -r cost=$(ratio long short)
    verdict "ten times the trace" "$cost times as long" "$cost" '<=' 12
}

part_growth() {
    "$here/growth.sh" "$build"
}

part_range() {
    local command cost gain
    merge whole "$(input paje $steps)" $steps
    for command in top profile waits; do
        for _ in $(seq $repeats); do
            measure "$command" "$seecube" $command "$out/whole.sct"
            measure "$command.one" env SEECUBE_THREADS=1 "$seecube" $command "$out/whole.sct"
            measure "$command.range" "$seecube" $command "$out/whole.sct" --from 50% --to 51%
        done
        show "$command" "seecube $command"
        show "$command.one" "on one core"
        show "$command.range" "on a hundredth of the run"
        cost=$(ratio "$command.range" "$command") gain=$(ratio "$command.one" "$command")
        verdict "$command on a hundredth" "$cost times as long" "$cost" '<=' 0.25
        verdict "$command on all cores" "$gain times as fast as on one" "$gain" '>=' 1.5
    done
}

part_export() {
    local cores
    merge film "$(input table $steps)" $steps
    mkdir "$out"/{1,2}
    for _ in $(seq $slow_repeats); do
        for cores in 1 2; do
            measure "export$cores" env SEECUBE_THREADS=$cores \
                "$seecube" render "$out/film.sct" --frames 120 -o "$out/$cores/f%04d.png"
        done
    done
    show export1 "120 frames on one core"
    show export2 "on two"
    local -r gain=$(ratio export1 export2) differing=$(diff -rq "$out"/{1,2} | wc -l)
    verdict "exporting frames" "$gain times as fast on two cores" "$gain" '>=' 1.7
    verdict "exporting frames, same bytes" "$differing frames differ" "$differing" '<=' 0
}

part_play() {
    "$here/play.sh" "$build"
}

part_collector() {
    "$here/collector.sh" "$build"
}

part_predict() {
    "$here/predict.sh" "$build"
}

# compare_first_pictures SHORT LONG WORDS   times a picture of two merged traces, the first of a million events.
compare_first_pictures() {
    for _ in $(seq $((2 * repeats))); do
        measure "first-$1" "$seecube" render "$out/$1.sct" -o "$out/first.png"
        measure "first-$2" "$seecube" render "$out/$2.sct" -o "$out/first.png"
    done
    show "first-$1" "first picture of 1 million events"
    show "first-$2" "$3"
    local -r cost=$(ratio "first-$2" "first-$1")
    verdict "first picture from a .sct" "$cost times as long" "$cost" '<=' 2
}

part_huge() {
    local -ra limited=(prlimit --data=$((512 << 20)))
    local -ri huge_steps=$((78125 * steps / 4000)) small_steps=782
    local -i failures=0
    local format
    for format in skewed table; do
        rm -f "$out"/*.sct
        if merge "huge-$format" "$(input $format $huge_steps)" $huge_steps "${limited[@]}" &&
            measure "frames-$format" "${limited[@]}" \
                "$seecube" render "$out/huge-$format.sct" --frames 30 -o "$out/f%04d.png"; then
            show "huge-$format" "seecube merge, 100 million events ($format)"
            show "frames-$format" "30 frames of it"
        else
            failures+=1
        fi
        rm -rf "$work/$format-$huge_steps"
    done
    verdict "100 million events in 512 MiB" "$failures of 2 runs fail" $failures '<=' 0
    merge small "$(input table $small_steps)" $small_steps
    compare_first_pictures small huge-table "of 100 million"
}

part_processes() {
    "$here/processes.sh" "$seecube" "$(input skewed $((10 * steps)))" "$out" shares speed
}

part_hosts() {
    "$here/processes.sh" "$seecube" "$(input skewed $((10 * steps)))" "$out" hosts
}

# OTF2 takes the least disk. With its regions, a step has 2,304 events.
part_billion() {
    local -ri long_steps=$(((${EVENTS:-1000000000} + 2303) / 2304)) short_steps=435
    local -r long=$(input otf2 $long_steps)
    local kib bytes
    merge billion "$long/traces.otf2" $long_steps "$here/usage.sh" "$out/usage" prlimit --data=$((512 << 20))
    rm -rf "$long"
    read -r _ _ kib bytes <"$out/usage"
    show billion "seecube merge, $((long_steps * 2304)) events"
    echo "    The merged trace has $(megabytes "$out/billion.sct")."
    local -r cost=$(calculate "$bytes / ($long_steps * 2304)" %.1f)
    echo "    It ran under prlimit --data of 512 MiB. The resident size also counts mapped working files."
    verdict "resident memory" "$((kib / 1024)) MiB" $((kib / 1024)) '<' 512
    verdict "working files" "$cost bytes an event" "$cost" '<=' 40
    merge million "$(input otf2 $short_steps)/traces.otf2" $short_steps
    compare_first_pictures million billion "of the long trace"
}

part_place() {
    "$here/place.sh" "$seecube" "$out"
}

part_draw() {
    "$build/seecube-bench-draw"
}

declare -a parts=()
(($# > 1)) || parts=("${quick[@]}" huge processes)
for part in "${@:2}"; do
    if [[ $part == quick ]]; then
        parts+=("${quick[@]}")
    elif declare -F "part_$part" >/dev/null; then
        parts+=("$part")
    else
        echo "bench.sh: no part is called '$part'; there are ${quick[*]} huge processes hosts billion quick" >&2
        exit 2
    fi
done

trap 'rm -rf "$out"' EXIT
echo "$("$seecube" --version); $(nproc) cores of$(grep -m1 'model name' /proc/cpuinfo | cut -d: -f2);" \
    "load $(cut -d' ' -f1 /proc/loadavg). Figures are medians."
for part in "${parts[@]}"; do
    rm -rf "$out"
    mkdir -p "$out"
    printf '\n%s\n' "$part"
    SECONDS=0
    "part_$part"
    echo "    This part took $SECONDS s."
done
