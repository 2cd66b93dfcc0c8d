#!/bin/bash
# Records two programs that others wrote, LAMMPS and HPCC, on 8 ranks, and compares each pair's
# messages and bytes with what Open MPI's own monitoring counts.
# Usage: check-messages.sh SEECUBE
set -euo pipefail

declare -r seecube=$(realpath "$1") work=$(mktemp -d)
declare -ra mpirun=(mpirun.openmpi --allow-run-as-root -np 8 --oversubscribe --mca btl self,vader
    --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1)
declare -ra monitored=(--mca pml ob1,monitoring --mca pml_monitoring_enable 2
    --mca pml_monitoring_enable_output 3 --mca pml_monitoring_filename mon/p)
declare -i passed=0 failed=0
trap 'rm -rf "$work"' EXIT
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

# Both print "from to messages bytes" for each pair.
counted_by_open_mpi() {
    awk '$1 == "E" { print $2, $3, $6, $4 }' mon/p.*.prof | sort
}

counted_by_seecube() {
    "$seecube" messages trace |
        awk -F, 'NR > 1 { pair = $1 " " $2; count[pair]++; bytes[pair] += $4 }
            END { for (pair in count) printf "%s %d %.0f\n", pair, count[pair], bytes[pair] }' | sort
}

judge() {
    local -r name=$1
    local -r info=$("$seecube" info trace --json)
    local -r totals=$(jq -r '"\(.messages) messages, \(.bytes) bytes, \(.matched) matched"' <<<"$info")
    if diff <(counted_by_open_mpi) <(counted_by_seecube) &&
        jq -e '.messages > 0 and .matched == .messages and .unmatched_receives == 0' <<<"$info" >/dev/null; then
        echo "ok   $name: $totals"
        passed+=1
    else
        echo "FAIL $name: $totals"
        failed+=1
    fi
}

mkdir -p "$work"/{lammps,hpcc}/mon

cd "$work/lammps"
sed 's/^run.*/run 100/' /usr/share/lammps/examples/melt/in.melt >in.melt
"${mpirun[@]}" "${monitored[@]}" lmp -in in.melt >/dev/null
"$seecube" record -o trace -- "${mpirun[@]}" lmp -in in.melt >/dev/null 2>&1
judge "LAMMPS, against an unrecorded run"

# HPCC times its own loops and polls, so no two runs send the same: one run is counted both ways.
cd "$work/hpcc"
sed -E 's/^[0-9]+( +Ns)/256\1/; s/^[0-9]+( +Qs)/4\1/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
"$seecube" record -o trace -- "${mpirun[@]}" "${monitored[@]}" hpcc >/dev/null 2>&1
judge "HPCC, against the same run"

echo "$passed passed, $failed failed"
((failed == 0))
