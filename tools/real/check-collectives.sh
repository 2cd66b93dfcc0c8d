#!/bin/bash
# Records small and large collectives on 8 and 12 ranks, and compares their modelled traffic with
# what Open MPI's own monitoring counts. Totals must agree within 5%, and so must each pair of the
# large ones. RANKS, SIZES and OPERATIONS choose others.
# Usage: check-collectives.sh SEECUBE
set -euo pipefail

declare -r seecube=$(realpath "$1") source=$(realpath "$(dirname "$0")/collectives.c") work=$(mktemp -d)
declare -ra mpirun=(mpirun.openmpi --allow-run-as-root --oversubscribe --mca btl self,vader
    --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 --mca pml ob1,monitoring
    --mca pml_monitoring_enable 2 --mca pml_monitoring_enable_output 3 --mca pml_monitoring_filename counted)
declare -ra operations=({,i}{bcast,reduce,allreduce,scan,allgather,allgatherv,alltoall,gather,scatter}
    {,i}reduce_scatter{,_block})
declare -i passed=0 failed=0
trap 'rm -rf "$work"' EXIT
export HWLOC_COMPONENTS=-gl # else MPI_Init connects to any X display that it finds

# Prints the bytes counted and modelled, and the number of pairs that differ by over 5%.
compare() {
    "$seecube" state trace --topology hypercube --placement identity --at end \
        --param pair.total_bytes >modelled
    awk -F'[ \t,]+' '
        $1 == "I" && $2 != $3 { real[$2 " " $3] = $4; model[$2 " " $3] += 0; counted += $4 }
        FILENAME == "modelled" && FNR > 1 { model[$1 " " $2] = $3; modelled += $3 }
        END {
            for (pair in model) wrong += (model[pair] - real[pair]) ^ 2 > (0.05 * real[pair]) ^ 2
            printf "%.0f %.0f %d\n", counted, modelled, wrong
        }' counted.*.prof modelled
}

judge() {
    local -r operation=$1 bytes=$2 ranks=$3
    local counted modelled wrong verdict=FAIL
    local -a forced=()
    # The large all-to-all uses persistent requests, which the monitoring does not count. So another
    # algorithm with the same pairs is forced, and the recording must notice that.
    if [[ $operation == alltoall ]] && ((bytes >= 8192)); then
        forced=(--mca coll_tuned_use_dynamic_rules 1 --mca coll_tuned_alltoall_algorithm 2)
    fi
    rm -rf trace counted.*
    "$seecube" record -o trace -- "${mpirun[@]}" "${forced[@]}" -np "$ranks" ./collectives "$operation" "$bytes" \
        >log 2>&1 || cat log
    read -r counted modelled wrong < <(compare)
    if ((counted > 0 && 20 * modelled >= 19 * counted && 20 * modelled <= 21 * counted)) &&
        ((wrong == 0 || bytes < 65536)); then
        verdict="ok  " passed+=1
    else
        failed+=1
    fi
    echo "$verdict $operation of $bytes on $ranks ranks: $counted bytes counted, $modelled modelled, $wrong pairs differ"
}

cd "$work"
mpicc.openmpi -O1 -o collectives "$source"
for ranks in ${RANKS:-8 12}; do
    for operation in ${OPERATIONS:-${operations[*]}}; do
        for bytes in ${SIZES:-256 1048576}; do judge "$operation" "$bytes" "$ranks"; done
    done
done
echo "$passed passed, $failed failed"
((failed == 0))
