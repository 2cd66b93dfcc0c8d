#!/bin/bash
# Records a program that really deadlocks, in four ways and with each MPI, until it is killed. The
# cycle that Seecube names must be the one in the source, and the last rank to block must be seen
# blocked for most of the run.
# Usage: check-deadlocks.sh SEECUBE
set -euo pipefail

seecube=$(realpath "$1")
work=$(mktemp -d)
declare -r seecube work source=$(dirname "$0")/../../tests/collector/programs/deadlocks.c
declare -rA cycles=([recv]="1 → 2 → 3 → 1" [send]="1 → 2 → 3 → 1" [waitall]="1 → 2 → 3 → 1"
    [barrier]="0 → 1 → 2 → 3 → 0")
declare -i failed=0
trap 'rm -rf "$work"' EXIT

for mpi in openmpi mpich; do
    command -v "mpicc.$mpi" >/dev/null || continue
    "mpicc.$mpi" -g -O2 -w "$source" -o "$work/deadlocks"
    launch=(env UCX_TLS=self,sm mpirun.mpich -hosts 127.0.0.1)
    [[ $mpi == mpich ]] || launch=(mpirun.openmpi --allow-run-as-root --oversubscribe
        --mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1)
    for how in recv send waitall barrier; do
        trace=$work/$mpi-$how
        "$seecube" record -o "$trace" -- "${launch[@]}" -np 5 "$work/deadlocks" "$how" &>/dev/null || true
        cycle=$("$seecube" waits "$trace" --json 2>/dev/null | jq -r '.cycles[].order')
        last=$("$seecube" state "$trace" --at 80% --param node.activity 2>/dev/null | grep '^3,')
        verdict=ok
        [[ $cycle == "${cycles[$how]}" && $last =~ wait|send|collective ]] || verdict=FAILED failed+=1
        echo "$verdict $mpi $how: cycle $cycle; at 80% of the run, rank 3 is in ${last#3,}"
    done
done
((failed == 0))
