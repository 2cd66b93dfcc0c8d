#!/bin/bash
# Records small and large collectives on 8 and 12 ranks, and compares their modelled traffic with
# what Open MPI's own monitoring counts. Totals must agree within 5%, and so must each pair of the
# large ones. RANKS and SIZES choose others.
# Usage: check-collectives.sh SEECUBE
set -euo pipefail

declare -r seecube=$(realpath "$1") source=$(realpath "$(dirname "$0")/collectives.c") work=$(mktemp -d)
declare -ra mpirun=(mpirun.openmpi --allow-run-as-root --oversubscribe --mca btl self,vader
    --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 --mca pml ob1,monitoring
    --mca pml_monitoring_enable 1)
declare -a cases=()
declare -i passed=0 failed=0
trap 'rm -rf "$work"' EXIT

for operation in {,i}{bcast,reduce,allreduce,scan,allgather,allgatherv,alltoall,gather,scatter} \
    {,i}reduce_scatter{,_block}; do
    for bytes in ${SIZES:-256 1048576}; do cases+=("$operation:$bytes"); done
done

# Prints "counted modelled" for the total bytes, and the number of pairs that differ by over 5%.
compare() {
    local -r number=$1 comm=$2
    "$seecube" state trace.sct --topology hypercube --placement identity --at end \
        --filter "comm == $comm" --param pair.total_bytes >modelled
    awk -F'[ ,]' -v number="$number" '
        FILENAME != "modelled" && $1 == number { real[$2 " " $3] = $4; model[$2 " " $3] += 0; counted += $4 }
        FILENAME == "modelled" && FNR > 1 { model[$1 " " $2] = $3; modelled += $3 }
        END {
            for (pair in model) wrong += (model[pair] - real[pair]) ^ 2 > (0.05 * real[pair]) ^ 2
            printf "%.0f %.0f %d\n", counted, modelled, wrong
        }' counted.* modelled
}

cd "$work"
mpicc.openmpi -O1 -o collectives "$source"
for ranks in ${RANKS:-8 12}; do
    rm -rf trace trace.sct counted.*
    "$seecube" record -o trace -- "${mpirun[@]}" -np "$ranks" ./collectives "${cases[@]}" >/dev/null
    "$seecube" merge trace -o trace.sct >/dev/null
    mapfile -t comms < <("$seecube" dump trace.sct |
        awk -F, '$2 == 0 && $8 == "collective" && $11 !~ /Comm_/ { print $7 }')
    for i in "${!cases[@]}"; do
        read -r counted modelled wrong < <(compare $((i + 1)) "${comms[i]}")
        verdict=FAIL
        if ((counted > 0 && 20 * modelled >= 19 * counted && 20 * modelled <= 21 * counted)) &&
            ((wrong == 0 || ${cases[i]#*:} < 65536)); then
            verdict="ok  " passed+=1
        else
            failed+=1
        fi
        echo "$verdict ${cases[i]} on $ranks ranks: $counted bytes counted, $modelled modelled, $wrong pairs differ"
    done
done
echo "$passed passed, $failed failed"
((failed == 0))
