#!/bin/bash
# Measures `seecube merge` under Open MPI, with one thread in each process.
# Usage: processes.sh SEECUBE INPUT FOLDER [shares|hosts|speed]...
#
#   shares  CPU time, memory and working files of the busiest process, for 1 to 8 processes
#   hosts   the same on the four hosts of tools/real/cluster.sh; it needs root
#   speed   the wall time of two processes against one
set -euo pipefail
export LC_ALL=C SEECUBE_THREADS=1 HWLOC_COMPONENTS=-gl
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

declare -r here=$(dirname "$(realpath "$0")") seecube=$1 input=$2 out=$3
declare -r log=$out/log usage=$out/usage
declare -ra mpirun=(mpirun.openmpi --oversubscribe --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo)
declare -ri repeats=${REPEATS:-3}
declare -i differing=0
source "$here/measure.sh"

# share NAME LAUNCHER...   merges, and adds the most that any process took to the series
# NAME.cpu, NAME.mib and NAME.disk.
share() {
    local cpu mib disk
    rm -f "$usage" "$out/many.sct"
    "${@:2}" "$here/usage.sh" "$usage" "$seecube" merge "$input" -o "$out/many.sct" >"$log" 2>&1 ||
        { tail -n 5 "$log" >&2 && false; }
    [[ -e $out/one.sct ]] || cp "$out/many.sct" "$out/one.sct"
    cmp -s "$out/one.sct" "$out/many.sct" || differing+=1
    read -r cpu mib disk < <(awk '{ for (i = 2; i <= 4; i++) if ($i > most[i]) most[i] = $i }
        END { print most[2], most[3] / 1024, most[4] / 1e6 }' "$usage")
    sample "$1.cpu" "$cpu"
    sample "$1.mib" "$mib"
    sample "$1.disk" "$disk"
    printf '    %-24s %7.2f s of CPU (1/%.1f) %6.0f MiB (1/%.1f) %7.0f MB of working files (1/%.1f)\n' "$1" \
        "$cpu" "$(ratio "1 process.cpu" "$1.cpu")" "$mib" "$(ratio "1 process.mib" "$1.mib")" \
        "$disk" "$(ratio "1 process.disk" "$1.disk")"
}

alone() {
    [[ -e $out/one.sct ]] || share "1 process" env
}

part_shares() {
    local -i count
    alone
    for count in {2..8}; do
        share "$count processes" "${mpirun[@]}" --bind-to none -n $count
    done
    verdict "1 to 8 processes, same bytes" "$differing files differ" $differing '<=' 0
}

part_hosts() {
    local -i each
    alone
    for each in 1 2; do
        share "4 hosts, $each on each" "$here/../real/cluster.sh" 10000 "$out/counters.csv" \
            mpirun.openmpi --host h1:$each,h2:$each,h3:$each,h4:$each -x SEECUBE_THREADS -x HWLOC_COMPONENTS
        awk -F, '/^h/ { sum += $3 } END { printf "    %-24s %7.0f MB sent between hosts\n", "", sum / 1e6 }' \
            "$out/counters.csv"
    done
    verdict "four hosts, same bytes" "$differing files differ" $differing '<=' 0
}

# compare NAME [OPTION...]   each run starts with no earlier output still to be written to the disk.
compare() {
    for _ in $(seq $repeats); do
        rm -f "$out"/timed-?.sct
        sync -f "$out"
        measure "one $1" "$seecube" merge "$input" "${@:2}" -o "$out/timed-1.sct"
        sync -f "$out"
        measure "two $1" "${mpirun[@]}" -n 2 "$seecube" merge "$input" "${@:2}" -o "$out/timed-2.sct"
    done
    cmp "$out"/timed-{1,2}.sct
    show "one $1" "one process, $1"
    show "two $1" "two processes, $1"
    local -r gain=$(ratio "one $1" "two $1")
    verdict "two processes, $1" "$gain times as fast as one" "$gain" '>=' 1.6
}

part_speed() {
    compare "with no index" --no-index
    compare "with the index"
}

rm -f "$out/one.sct"
for part in "${@:4}"; do
    "part_$part"
done
