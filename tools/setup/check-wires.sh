#!/bin/bash
# Scores Seecube's flights against simulated runs whose wires are known.
# Usage: check-wires.sh SEECUBE DIR
#
# Each folder of DIR holds one run on 100 MB/s links: run.csv.gz, which names the network,
# run.paje.gz, and the truth, wire.csv.gz. That has the columns from, to, slice, busy_time and bytes,
# for each channel and each hundredth of the run. doc/methods.md describes the scores.
set -euo pipefail
export LC_ALL=C

declare -r seecube=$1 wires=$2
declare -r least_busy=0.85 least_bytes=0.70 true_bandwidth=1e8 most_error=0.15
declare -i passed=0 failed=0

# Prints the scores, and fails if one is too low. Usage: score WIRE SLICE TRACE [OPTION...]
score() {
    local -r wire=$1 slice=$2
    shift 2
    local bandwidth
    bandwidth=$("$seecube" info "$@" --json | jq .bandwidth) || return
    awk -F, -v slice="$slice" -v speed="$bandwidth" -v true_speed=$true_bandwidth \
        -v least_busy=$least_busy -v least_bytes=$least_bytes -v most_error=$most_error '
        function overlap(ours, truth, cell, lesser, greater) {
            for (cell in cells) {
                lesser += ours[cell] < truth[cell] ? ours[cell] : truth[cell]
                greater += ours[cell] < truth[cell] ? truth[cell] : ours[cell]
            }
            return greater > 0 ? lesser / greater : 0
        }
        FNR == 1 { next }
        NR == FNR {
            cell = $1 " " $2 " " $3; cells[cell]
            true_busy[cell] = $4 + 0; true_bytes[cell] = $5 + 0
            next
        }
        {
            number = int($1 / slice + 0.5) - 1
            cell = $2 " " $3 " " (number < 0 ? 0 : number); cells[cell]
            busy[cell] += $4 * slice; bytes[cell] += $5 * slice
        }
        END {
            a = overlap(busy, true_busy); b = overlap(bytes, true_bytes); ratio = speed / true_speed
            printf "busy time %.2f, bytes %.2f, link speed %.2f of the true one", a, b, ratio
            exit a < least_busy || b < least_bytes || ratio < 1 - most_error || ratio > 1 + most_error
        }' <(zcat "$wire") \
        <("$seecube" state "$@" --every "$slice" --window "$slice" --param channel.busy,channel.rate)
}

for wire in "$wires"/*/wire.csv.gz; do
    [[ -f $wire ]] || {
        echo "$wires has no runs; run make check-wires WIRES=DIR" >&2
        exit 2
    }
    run=${wire%/*}
    info=$("$seecube" info "$run/run.csv.gz" --json)
    topology=$(jq -r .topology <<<"$info")
    slice=$(printf %.9f "$(jq '.duration / 100' <<<"$info")")
    for form in csv paje; do
        options=()
        [[ $form == csv ]] || options=(--topology "$topology")
        if scores=$(score "$wire" "$slice" "$run/run.$form.gz" "${options[@]}"); then
            echo "ok   ${run##*/} ($form): $scores"
            passed+=1
        else
            echo "FAIL ${run##*/} ($form): $scores"
            failed+=1
        fi
    done
done

echo "$passed passed, $failed failed"
((failed == 0))
