#!/bin/bash
# Records LAMMPS on 8 ranks across the four hosts of cluster.sh, and compares the bytes on each
# channel with the kernel's counters. Those also hold the headers and acknowledgements of TCP, and
# the launcher's messages, so they are a few percent higher.
# Usage: check-cluster.sh SEECUBE
set -euo pipefail

if ((EUID != 0)); then
    echo "SKIP recording across hosts: making network namespaces needs root"
    exit 0
fi

declare -r seecube=$(realpath "$1") cluster=$(dirname "$(realpath "$0")")/cluster.sh work=$(mktemp -d)
declare -ri most_percent=10
declare -i passed=0 failed=0
trap 'rm -rf "$work"' EXIT
export OMP_NUM_THREADS=1

# Prints from,to,bytes for each channel that was used. The arguments are options of seecube.
counted_by_seecube() {
    "$seecube" top trace --json --limit 0 "$@" | jq -r '.channels[] | "\(.from_name),\(.to_name),\(.bytes)"'
}

# Fails unless both files have the same channels, with nearly the same bytes.
compare_channels() {
    awk -F, -v most="$most_percent" '
        FILENAME == ARGV[1] { ours[$1 "," $2] = $3; left++; next }
        {
            left -= ($1 "," $2) in ours
            off = 100 * (ours[$1 "," $2] / $3 - 1)
            printf "     %-6s -> %-6s %10.0f bytes, kernel %10.0f: %+.1f%%\n", $1, $2, ours[$1 "," $2], $3, off
            if (off * off > worst * worst) worst = off
            count++
        }
        END {
            printf "     the worst of %d channels is off by %+.1f%%\n", count, worst
            exit !(count > 0 && left == 0 && worst * worst <= most * most)
        }' "$1" "$2"
}

judge() {
    local -r name=$1
    shift
    if "$@"; then
        echo "ok   $name"
        passed+=1
    else
        echo "FAIL $name"
        failed+=1
    fi
}

is_whole() {
    "$seecube" info trace --json |
        jq -e '.nodes == 8 and .messages > 0 and .matched == .messages and .unmatched_receives == 0' >/dev/null
}

cd "$work"
sed 's/^run.*/run 100/' /usr/share/lammps/examples/melt/in.melt >in.melt
cat >topology.conf <<'END'
SwitchName=a Nodes=h[1-2]
SwitchName=b Nodes=h[3-4]
SwitchName=top Switches=a,b
END
if ! "$cluster" 1000 counters.csv "$seecube" record -o trace -- \
    mpirun.openmpi --host h1:2,h2:2,h3:2,h4:2 lmp -in in.melt >log 2>&1; then
    cat log
    echo "FAIL LAMMPS could not be recorded across hosts"
    exit 1
fi

judge "LAMMPS across four hosts: every message is matched" is_whole
judge "with no option, four named hosts on one switch" compare_channels <(counted_by_seecube) \
    <(sed -En 's/^(h.),[ab],/\1,switch,/p; s/^[ab],(h.),/switch,\1,/p' counters.csv)
judge "with topology.conf, every link of the tree" compare_channels \
    <(counted_by_seecube --topology topology.conf) <(tail -n +2 counters.csv)

echo "$passed passed, $failed failed"
((failed == 0))
