#!/bin/bash
# Compares Seecube with the figures that come with a corpus of real traces.
# Usage: check-corpus.sh SEECUBE DIR [CORRECTIONS]
#
# DIR/expected.tsv has a header, then for each trace: path, nodes, messages, matched, bytes,
# reversed_before, and duration (within 1%; "-" if unknown).
# A row in the file CORRECTIONS replaces the one for the same path.
# DIR/PATH.channels.csv, where there is one, gives SimGrid's bytes on each channel of that trace.
set -euo pipefail

declare -r seecube=$1 corpus=$2 corrections=${3:-/dev/null}
declare -i passed=0 failed=0

verdict() {
    local -r name=$1 differences=$2
    if [[ -z $differences ]]; then
        echo "ok   $name"
        passed+=1
    else
        echo "FAIL $name: $differences"
        failed+=1
    fi
}

# Prints what differs from one row of expected.tsv.
compare_info() {
    local -r path=$1 duration=$7
    local -r wanted="{\"nodes\":$2,\"messages\":$3,\"matched\":$4,\"bytes\":$5,\"reversed_before\":$6,\"reversed_after\":0}"
    local info
    if ! info=$("$seecube" info "$corpus/$path" --json 2>/dev/null); then
        "$seecube" info "$corpus/$path" 2>&1 >/dev/null || echo "(info failed)"
        return
    fi
    jq -r --argjson wanted "$wanted" --argjson duration "${duration/#-/null}" '. as $got
        | ($wanted | to_entries[] | select($got[.key] != .value)
            | "\(.key) is \($got[.key]), not \(.value)"),
          (select($duration != null and (.duration / $duration - 1 | fabs) > 0.01)
            | "duration is \(.duration), not \($duration)")' <<<"$info" || echo "bad JSON"
}

# Prints the channels that differ. SimGrid adds 16 bytes to each message.
compare_channels() {
    local -r trace=$1 topology=$2
    diff <(tail -n +2 "$trace.channels.csv" | tr -d '\r' | awk -F, '{ print $1, $2, $NF }' | sort) \
        <("$seecube" state "$trace" --topology "$topology" --at end \
            --param channel.total_bytes,channel.total_messages 2>/dev/null |
            awk -F, 'NR > 1 { printf "%s %s %.0f\n", $1, $2, $3 + 16 * $4 }' | sort) | head -4 || true
}

# The network is in the trace's name: torus444-uniq ran on torus:4x4x4.
topology_of() {
    if [[ $1 =~ torus([0-9]+) ]]; then
        echo "torus:$(sed 's/./&x/g; s/x$//' <<<"${BASH_REMATCH[1]}")"
    else
        echo hypercube
    fi
}

[[ -f $corpus/expected.tsv ]] || {
    echo "$corpus/expected.tsv is missing; run make check-corpus CORPUS=DIR" >&2
    exit 2
}
while read -r -a row; do
    verdict "${row[0]}" "$(compare_info "${row[@]}")"
    if [[ -f $corpus/${row[0]}.channels.csv ]]; then
        verdict "${row[0]} (channels)" "$(compare_channels "$corpus/${row[0]}" "$(topology_of "${row[0]}")")"
    fi
done < <(awk 'FILENAME == ARGV[1] { corrected[$1] = $0; next }
    FNR > 1 { print $1 in corrected ? corrected[$1] : $0 }' "$corrections" "$corpus/expected.tsv")

echo "$passed passed, $failed failed"
((failed == 0 && passed > 0))
