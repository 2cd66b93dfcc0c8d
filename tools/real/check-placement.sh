#!/bin/bash
# Records a program on the four hosts of cluster.sh, asks `seecube place` for a rankfile, runs the
# command that it prints, and compares the predicted gain with the measured one. If KEEP names a
# folder, it gets the two runs of halo.c as tables, which are the tutorial's example.
# Usage: check-placement.sh SEECUBE
set -euo pipefail
export LC_ALL=C

if ((EUID != 0)); then
    echo "SKIP placing ranks across hosts: making network namespaces needs root"
    exit 0
fi

declare -r seecube=$(realpath "$1") here=$(dirname "$(realpath "$0")") work=$(mktemp -d)
declare -r topology=$here/../../doc/samples/four-hosts/topology.conf keep=${KEEP:+$(realpath "$KEEP")}
declare -i megabits passed=0 failed=0
trap 'rm -rf "$work"' EXIT
export OMP_NUM_THREADS=1 HWLOC_COMPONENTS=-gl

# record TRACE COMMAND...   runs it on the cluster. The kernel's counters go to TRACE.counters.
record() {
    "$here/cluster.sh" $megabits "$1.counters" "$seecube" record -o "$1" -- "${@:2}" >log 2>&1 ||
        { cat log && echo "FAIL $1 could not be recorded" && exit 1; }
}

figures() {
    "$seecube" place "$1" --topology "$topology" --json "${@:2}"
}

busiest_by_kernel() {
    tail -n +2 "$1.counters" | cut -d, -f3 | sort -n | tail -n 1
}

# report NAME MOST_PERCENT   fails unless the second run was faster, took about the predicted time,
# and had the placement that was asked for.
report() {
    jq -rs '[.[0].recorded, .[0].replayed, .[0].after.predicted, .[1].recorded,
        .[0].after.hop_bytes, .[1].before.hop_bytes] | @tsv' "$1.json" <(figures "$1-placed") |
        awk -v most="$2" -v before="$(busiest_by_kernel "$1")" -v after="$(busiest_by_kernel "$1-placed")" '{
            off = 100 * ($3 / $4 - 1)
            printf "     recorded  %.3f s; its replay takes %.3f s\n", $1, $2
            printf "     predicted %.3f s, a gain of %.1f%%\n", $3, 100 * (1 - $3 / $2)
            printf "     measured  %.3f s, a gain of %.1f%%; the prediction is off by %+.1f%%\n", $4, 100 * (1 - $4 / $1), off
            printf "     hop-bytes %.0f as planned, %.0f as run\n", $5, $6
            printf "     busiest channel by the kernel: %.0f bytes before, %.0f after\n", before, after
            exit !($4 < $1 && off * off <= most * most && ($6 / $5 - 1) ^ 2 < 1e-4 && after < before)
        }'
}

# close_loop NAME MOST_PERCENT HOSTS PROGRAM...   HOSTS has the number of each rank's host at first.
close_loop() {
    local -r name=$1 most=$2 hosts=$3
    local -a launch
    shift 3
    tr ' ' '\n' <<<"$hosts" | awk '{ print "rank " NR - 1 "=h" $1 " slot=" taken[$1]++ }' >first
    record "$name" mpirun.openmpi --rankfile first -n 8 "$@"
    figures "$name" --format rankfile -o rankfile >"$name.json"
    read -ra launch < <(jq -r '.command | sub("^mpirun"; "mpirun.openmpi") | sub(" PROGRAM$"; "")' "$name.json")
    record "$name-placed" "${launch[@]}" "$@"
    if report "$name" "$most"; then
        echo "ok   $name gains what was predicted, within $most%"
        passed+=1
    else
        echo "FAIL $name does not gain what was predicted, within $most%"
        failed+=1
    fi
}

cd "$work"
cp "$here/halo.c" .
mpicc.openmpi -O1 -g -fdebug-prefix-map="$work"=. halo.c -o halo.exe
sed 's/^run.*/run 30/' /usr/share/lammps/examples/melt/in.melt >in.melt
megabits=100
close_loop halo 15 "1 1 2 2 3 3 4 4" ./halo.exe
megabits=10 # so that the network sets the pace, and not the cores that the ranks share
close_loop lammps 30 "1 3 4 2 3 1 2 4" lmp -in in.melt
for run in ${keep:+halo halo-placed}; do
    "$seecube" dump "$run" | gzip -9n >"$keep/recorded-$run.csv.gz"
done

echo "$passed passed, $failed failed"
((failed == 0))
