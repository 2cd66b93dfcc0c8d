#!/bin/bash
# Records LAMMPS on 8 ranks across the four hosts of cluster.sh, under two placements and two link
# speeds. From each run it predicts the other three, and compares with what they took. The ranks
# share this machine's cores, so other work on it spoils the result.
# Usage: check-prediction.sh SEECUBE [DIR]   DIR keeps the recordings, and those in it are used again
# MEGABITS="4 8" and STEPS=20 in the environment set the link speeds and the length of the run.
set -euo pipefail
export LC_ALL=C

if ((EUID != 0)); then
    echo "SKIP predicting real runs: making network namespaces needs root"
    exit 0
fi

declare -r seecube=$(realpath "$1") cluster=$(dirname "$(realpath "$0")")/cluster.sh scratch=$(mktemp -d)
declare -r work=${2:-$scratch}
declare -ra speeds=(${MEGABITS:-4 8})
declare -rA mapping=([block:2]=slot [cyclic]=node)
declare -ri most_percent=20 steps=${STEPS:-20}
declare -i passed=0 failed=0
declare -a runs=()
declare -A took=()
trap 'rm -rf "$scratch"' EXIT
export OMP_NUM_THREADS=1

# Usage: judge TEXT CONDITION   The condition is awk's.
judge() {
    if awk "BEGIN { exit !($2) }"; then
        echo "ok   $1"
        passed+=1
    else
        echo "FAIL $1"
        failed+=1
    fi
}

mkdir -p "$work"
cd "$work"
sed "s/^run.*/run $steps/" /usr/share/lammps/examples/melt/in.melt >in.melt
printf 'SwitchName=%s\n' 'a Nodes=h[1-2]' 'b Nodes=h[3-4]' 'top Switches=a,b' >topology.conf
for speed in "${speeds[@]}"; do
    for placement in block:2 cyclic; do
        run=$placement@$speed
        runs+=("$run")
        [[ -d $run ]] || "$cluster" "$speed" counters.csv "$seecube" record -o "$run" -- mpirun.openmpi \
            --host h1:2,h2:2,h3:2,h4:2 --map-by "${mapping[$placement]}" lmp -in in.melt >log 2>&1 || {
            cat log
            echo "FAIL LAMMPS could not be recorded across hosts"
            exit 1
        }
        took[$run]=$("$seecube" info "$run" --json | jq .duration)
        printf '     %s Mbit/s took %.3f s, at a load of %s\n' "${run/@/ at }" "${took[$run]}" "$(cut -d' ' -f1 /proc/loadavg)"
    done
done

for from in "${runs[@]}"; do
    for to in "${runs[@]}"; do
        change=()
        [[ ${from%@*} == "${to%@*}" ]] || change+=(--versus-placement "${to%@*}")
        [[ ${from#*@} == "${to#*@}" ]] || change+=(--versus-bandwidth "${to#*@}Mbit/s")
        read -r replayed predicted trust < <("$seecube" predict "$from" --topology topology.conf "${change[@]}" --json |
            jq -r '"\(.replayed) \(.predicted) \(.trust)"')
        off=$(awk "BEGIN { printf \"%+.1f\", 100 * ($predicted / ${took[$to]} - 1) }")
        order=$(awk "BEGIN { print (($predicted - $replayed) * (${took[$to]} - ${took[$from]}) >= 0) ? \"right\" : \"wrong\" }")
        judge "$from to $to: $off%, in the $order order ($trust)" \
            "($off) ^ 2 <= $most_percent ^ 2 && \"$order\" == \"right\""
    done
done

echo "$passed passed, $failed failed"
((failed == 0))
