#!/bin/bash
# Measures `seecube predict` beside SimGrid, on a stencil of 64 ranks on a tapered fat tree. SimGrid
# records it once at 100 MB/s. Then both work out what it takes at 50 MB/s, SimGrid with no tracing.
# Seecube's time includes the fit, and the replays of the recorded run and of an unlimited network.
# Usage: predict.sh BUILD
set -euo pipefail
export LC_ALL=C

declare -r here=$(dirname "$(realpath "$0")") build=$(realpath "$1")
declare -r seecube=$build/seecube scratch=$build/bench/simgrid network='fattree:2;8,8;1,4;1,1'
declare -r log=$scratch/log
declare -ri rounds=${ROUNDS:-3910} repeats=${REPEATS:-3} # of 256 messages each
source "$here/measure.sh"
source "$here/../setup/simgrid.sh"

# recorded ROUNDS   prints the path of the merged trace, which it makes if need be.
recorded() {
    if [[ ! -f $scratch/$1.sct ]]; then
        simgrid_command stencil "$1" 64 "$network" 100 '' run.paje
        "${simgrid[@]}" >/dev/null
        "$seecube" merge "$scratch/run.paje" --topology "$network" -o "$scratch/$1.sct" >/dev/null
        rm "$scratch/run.paje"
    fi
    echo "$scratch/$1.sct"
}

mkdir -p "$scratch"
simgrid_build
declare -r long=$(recorded $rounds) short=$(recorded $((rounds / 10)))
simgrid_command stencil $rounds 64 "$network" 50 ''
measure simgrid "${simgrid[@]}"
declare -r simulated=$(sed -n 's/^took //p' "$log")
for _ in $(seq $repeats); do
    measure short "$seecube" predict "$short" --versus-bandwidth 50MB/s --json
    measure long "$seecube" predict "$long" --versus-bandwidth 50MB/s --json
done
show simgrid "smpirun, $((rounds * 256)) messages"
show long "seecube predict"
show short "the same on a tenth of them"
declare -r gain=$(ratio simgrid long) growth=$(ratio long short)
declare -r off=$(calculate "100 * sqrt(($(jq .predicted "$log") / $simulated - 1) ^ 2)" %.1f)
verdict "predict" "$gain times as fast as SimGrid" "$gain" '>=' 10
verdict "predict, ten times the trace" "$growth times as long" "$growth" '<=' 12
verdict "predict, against SimGrid's time" "$off% off" "$off" '<=' 5
