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

# lammps NAME [PREFIX...]   also samples the time of LAMMPS's own loop, which leaves out starting.
lammps() {
    rm -rf trace
    measure "$1" "${@:2}" "${mpirun[@]}" -np 8 lmp -in in.melt -log none
    sample "$1.loop" "$(awk '/^Loop time of/ { print $4 }' "$log")"
}

# call NAME COMMAND...
call() {
    measure "$1.run" "${@:2}" "$build/mpi/openmpi/calls"
    sample "$1" "$(awk '$1 == "nanoseconds" { print $2 }' "$log")"
}

# Runs differ by more than is to be measured, so there are many, in pairs whose order alternates.
sed 's/^run.*/run 1000/' /usr/share/lammps/examples/melt/in.melt >in.melt
for pair in $(seq $((3 * repeats))); do
    ((pair % 2)) || lammps plain
    lammps recorded "${record[@]}"
    ((pair % 2 == 0)) || lammps plain
    sample overhead "$(calculate "100 * ($(latest recorded) / $(latest plain) - 1)")"
    sample loop "$(calculate "100 * ($(latest recorded.loop) / $(latest plain.loop) - 1)")"
done
show plain "LAMMPS melt, 1000 steps, 8 ranks"
show recorded "the same under seecube record"
printf '    pairs of runs differ by %s%%; in the loop alone, the median is %.1f%%\n' \
    "$(range overhead)" "$(median loop)"
declare -r overhead=$(calculate "$(median overhead)" %.1f)
verdict "recording LAMMPS" "$overhead% longer" "$overhead" '<' 2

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
