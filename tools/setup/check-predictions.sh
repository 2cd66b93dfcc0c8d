#!/bin/bash
# Compares predictions with what the changed runs took.
# Usage: check-predictions.sh SEECUBE [TRUTH]
#
# TRUTH/wires has SimGrid's runs on 100 MB/s links, and durations.tsv with what each took as
# recorded, at half and double the bandwidth, and under the placement shuffled.csv. TRUTH/tcp has
# real runs, named halo-PLACEMENT-MEGABITS, on the network in topology.conf. If SimGrid is installed,
# it also runs the programs of simgrid-programs.c, or those in $PROGRAMS. They take turns on a torus
# and three networks with switches; with NETWORKS=4, each runs on all.
set -euo pipefail
export LC_ALL=C

declare -r seecube=$(realpath "$1") truth=${2-} scratch=$(mktemp -d)
declare -i passed=0 failed=0
declare -a errors=()
trap 'rm -rf "$scratch"' EXIT
source "$(dirname "$(realpath "$0")")/simgrid.sh"

duration_of() {
    "$seecube" info "$1" --json | jq .duration
}

# compare SECONDS ARGUMENT...   adds the error of a prediction to `errors`, in percent.
compare() {
    local predicted
    predicted=$("$seecube" predict "${@:2}" --json | jq .predicted)
    errors+=("$(awk "BEGIN { printf \"%+.1f\", 100 * ($predicted / $1 - 1) }")")
}

# judge TITLE MOST_PERCENT   passes if all of `errors` are within the limit, and empties it.
judge() {
    if printf '%s\n' "${errors[@]}" | awk -v most="$2" '$1 > most || $1 < -most { exit 1 }'; then
        echo "ok   $1: ${errors[*]} %"
        passed+=1
    else
        echo "FAIL $1: ${errors[*]} %, and the limit is $2"
        failed+=1
    fi
    errors=()
}

check_wires() {
    local name same half double shuffled
    echo "     As recorded, at half and double the bandwidth, and shuffled:"
    while read -r name same half double shuffled; do
        local run=$1/$name/run.csv.gz
        compare "$same" "$run"
        compare "$half" "$run" --versus-bandwidth 50MB/s
        compare "$double" "$run" --versus-bandwidth 200MB/s
        compare "$shuffled" "$run" --versus-placement "$1/shuffled.csv"
        judge "$name" 5
    done < <(tail -n +2 "$1/durations.tsv")
}

check_tcp() {
    local -a runs=()
    local from to
    for from in "$1"/halo-*/; do runs+=("$(basename "$from")"); done
    echo "     To ${runs[*]}:"
    for from in "${runs[@]}"; do
        for to in "${runs[@]}"; do
            local -a change=()
            local placement=${to#halo-}
            placement=${placement%-*}
            [[ ${from%-*} == "${to%-*}" ]] || change+=(--versus-placement "${placement/block/block:2}")
            [[ ${from##*-} == "${to##*-}" ]] || change+=(--versus-bandwidth "${to##*-}Mbit/s")
            compare "$(duration_of "$1/$to")" "$1/$from" --topology "$1/topology.conf" "${change[@]}"
        done
        judge "$from" 15
    done
}

# simulated PROGRAM TOPOLOGY MB/S PLACEMENT   leaves the run in run.paje, and prints its duration.
simulated() {
    simgrid_command "$1" 8 16 "$2" "$3" "$4" run.paje
    "${simgrid[@]}" >/dev/null
    duration_of "$scratch/run.paje"
}

# SimGrid's trace counts the elements of a collective, not its bytes. This prints the run as a table
# with the sizes that the program used. Usage: with_sizes PROGRAM
with_sizes() {
    "$seecube" dump "$scratch/run.paje" | awk -F, -v OFS=, -v program="$1" '
        $11 == "allreduce" { $6 = program == "solver" ? 8 : 200000 }
        $11 == "bcast" { $6 = 100000 }
        $11 == "alltoall" { $6 = 16 * 80000 }
        $11 == "allgather" { $6 = 30000 }
        { print }'
}

check_simgrid() {
    local -ra networks=(torus:4x4 'fattree:2;4,4;1,2;1,1' 'dragonfly:4,1;1,1;4,1;1' switch:16)
    local -r run=$scratch/recorded.csv shuffled=$scratch/shuffled.csv
    local -i turn=0
    local program
    simgrid_build
    echo rank,node 0,11 1,2 2,7 3,13 4,0 5,9 6,14 7,4 8,6 9,15 10,1 11,10 12,3 13,8 14,12 15,5 |
        tr ' ' '\n' >"$shuffled"
    echo "     As recorded, at half and double the bandwidth, shuffled, and on the next network:"
    for program in ${PROGRAMS:-stencil wavefront butterfly shifts farm tokens solver transpose reductions}; do
        for _ in $(seq "${NETWORKS:-1}"); do
            local network=${networks[turn % 4]} next=${networks[(turn + 1) % 4]}
            local -a recorded=("$run" --topology "$network" --algorithms "$simgrid_algorithms")
            turn+=1
            simulated "$program" "$network" 100 '' >/dev/null
            with_sizes "$program" >"$run"
            compare "$(duration_of "$run")" "${recorded[@]}"
            compare "$(simulated "$program" "$network" 50 '')" "${recorded[@]}" --versus-bandwidth 50MB/s
            compare "$(simulated "$program" "$network" 200 '')" "${recorded[@]}" --versus-bandwidth 200MB/s
            compare "$(simulated "$program" "$network" 100 "$shuffled")" "${recorded[@]}" --versus-placement "$shuffled"
            compare "$(simulated "$program" "$next" 100 '')" "${recorded[@]}" --versus-topology "$next"
            judge "$program on $network" 5
        done
    done
}

if [[ $truth ]]; then
    check_wires "$truth/wires"
    check_tcp "$truth/tcp"
fi
if command -v smpirun >/dev/null; then
    check_simgrid
elif [[ -z $truth ]]; then
    echo "install SimGrid, or run make check-predictions TRUTH=DIR" >&2
    exit 2
fi
echo "$passed passed, $failed failed"
((failed == 0))
