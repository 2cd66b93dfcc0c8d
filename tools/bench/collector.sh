#!/bin/bash
# What recording costs a program: LAMMPS on 8 ranks, and single calls beside EZTrace.
# Usage: collector.sh BUILD
set -euo pipefail
export LC_ALL=C OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

declare -r build=$(realpath "$1") work=$(mktemp -d)
declare -r log=$work/log
declare -ra mpirun=(mpirun.openmpi --allow-run-as-root --oversubscribe --mca btl self,vader
    --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1)
declare -ra record=("$build/seecube" record -o trace --)
declare -ri repeats=${REPEATS:-5}
source "$(dirname "$0")/measure.sh"
trap 'rm -rf "$work"' EXIT
cd "$work"

# lammps NAME STEPS [PREFIX...]   also samples the time of the job, from mpirun's start to its end.
lammps() {
    rm -rf trace
    sed "s/^run.*/run $2/" /usr/share/lammps/examples/melt/in.melt >in.melt
    measure "$1" "${@:3}" bash -c 'TIMEFORMAT="job %R"; time "$@"' job \
        "${mpirun[@]}" -np 8 lmp -in in.melt -log none
    sample "$1.job" "$(awk '$1 == "job" { print $2 }' "$log")"
}

# overhead STEPS PAIRS   gives a verdict. Runs differ by more than is to be measured, so
# there are many, in pairs whose order alternates.
overhead() {
    local -r plain=plain.$1 recorded=recorded.$1
    local -i pair
    for pair in $(seq "$2"); do
        ((pair % 2)) || lammps "$plain" "$1"
        lammps "$recorded" "$1" "${record[@]}"
        ((pair % 2 == 0)) || lammps "$plain" "$1"
        sample "overhead.$1" "$(calculate "100 * ($(latest "$recorded.job") / $(latest "$plain.job") - 1)")"
    done
    show "$plain" "LAMMPS melt, $1 steps, 8 ranks"
    show "$recorded" "under seecube record, with its own start"
    printf '    over %d pairs the job is %.1f%% longer, with a standard error of %s\n' \
        "$2" "$(median "overhead.$1")" "$(median_error "overhead.$1")"
    local -r cost=$(calculate "$(median "overhead.$1")" %.1f)
    verdict "recording LAMMPS, $1 steps" "$cost% longer" "$cost" '<' 2
}

# call NAME COMMAND...
call() {
    measure "$1.run" "${@:2}" "$build/mpi/openmpi/calls"
    sample "$1" "$(awk '$1 == "nanoseconds" { print $2 }' "$log")"
}

overhead 1000 $((20 * repeats))
overhead 100 $((40 * repeats))

for _ in $(seq $repeats); do
    rm -rf trace calls_trace
    call bare "${mpirun[@]}" -np 1
    call seecube "${record[@]}" "${mpirun[@]}" -np 1
    call eztrace "${mpirun[@]}" -np 1 eztrace -t openmpi
done
declare -r ours=$(calculate "$(median seecube) - $(median bare)" %.0f)
declare -r theirs=$(calculate "$(median eztrace) - $(median bare)" %.0f)
printf '    an MPI call takes %.0f ns; EZTrace adds %s ns\n' "$(median bare)" "$theirs"
verdict "recording a call" "adds $ours ns" "$ours" '<' "$theirs"
