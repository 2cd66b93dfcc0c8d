#!/bin/bash
# Records two Fortran programs that others wrote, on 4 ranks, and compares each pair's traffic with
# what Open MPI's own monitoring counts in the same run. ScaLAPACK's test of LU sends through a C
# library. NWChem calls MPI from both languages, and moves most of its data by one-sided calls.
# Usage: check-fortran.sh SEECUBE
set -euo pipefail

declare -r seecube=$(realpath "$1") work=$(mktemp -d)
declare -ra mpirun=(mpirun.openmpi --allow-run-as-root -np 4 --oversubscribe --mca btl self,vader
    --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1
    --mca pml ob1,monitoring --mca pml_monitoring_enable 2
    --mca pml_monitoring_enable_output 3 --mca pml_monitoring_filename mon/p)
declare -i passed=0 failed=0
trap 'rm -rf "$work"' EXIT
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

# Both print "from to messages bytes" for each pair. E is a send, S is what an origin gave to its
# target, and R is what it fetched. S also counts each request for data, as a message of no bytes.
# So a one-sided run compares bytes alone.
counted_by_open_mpi() {
    awk '$1 ~ /^[ESR]$/ { pair = $1 == "R" ? $3 " " $2 : $2 " " $3; count[pair] += $6; bytes[pair] += $4 }
        END { for (pair in count) printf "%s %d %.0f\n", pair, count[pair], bytes[pair] }' mon/p.*.prof | sort
}

counted_by_seecube() {
    "$seecube" messages trace |
        awk -F, 'NR > 1 { pair = $1 " " $2; count[pair]++; bytes[pair] += $4 }
            END { for (pair in count) printf "%s %d %.0f\n", pair, count[pair], bytes[pair] }' | sort
}

# `fields` chooses what is compared, for cut.
judge() {
    local -r name=$1 fields=$2
    local -r info=$("$seecube" info trace --json)
    local -r totals=$(jq -r '"\(.messages) messages, \(.bytes) bytes, \(.matched) matched"' <<<"$info")
    if diff <(counted_by_open_mpi | cut -d' ' -f"$fields") <(counted_by_seecube | cut -d' ' -f"$fields") &&
        jq -e '.messages > 0 and .matched == .messages and .unmatched_receives == 0' <<<"$info" >/dev/null; then
        echo "ok   $name: $totals"
        passed+=1
    else
        echo "FAIL $name: $totals"
        failed+=1
    fi
}

mkdir -p "$work"/{scalapack,nwchem}/mon

cd "$work/scalapack"
cp /usr/share/scalapack/LU.dat .
"$seecube" record -o trace -- "${mpirun[@]}" /usr/lib/*/scalapack/openmpi-tests/xdlu >log 2>&1
grep -q ' 0 tests completed and failed' log
judge "ScaLAPACK, messages and bytes" 1-4

cd "$work/nwchem"
cat >water.nw <<END
start water
geometry
  O 0 0 0
  H 0 0.76 0.59
  H 0 -0.76 0.59
end
basis
  * library sto-3g
end
task scf
END
"$seecube" record -o trace -- "${mpirun[@]}" nwchem.openmpi water.nw >log 2>&1
grep -q 'Total SCF energy = *-74.9636' log
grep -q 'Recorded 4 ranks' log
judge "NWChem, bytes" 1,2,4

echo "$passed passed, $failed failed"
((failed == 0))
