#!/bin/bash
# Times `seecube place` on stencils of 4,096 ranks in a random order. Only the first fits its network.
# Usage: place.sh SEECUBE FOLDER
set -euo pipefail
export LC_ALL=C

declare -r seecube=$1 out=$2 log=$2/log
source "$(dirname "$(realpath "$0")")/measure.sh"

# stencil SIDE DIMENSIONS   prints four rounds of exchanges with the neighbours in a periodic grid.
stencil() {
    awk -v side="$1" -v dimensions="$2" '
        function exchange(time, event,    cell, stride, step, along) {
            for (cell = 0; cell < count; cell++)
                for (stride = 1; stride < count; stride *= side)
                    for (step = -1; step <= 1; step += 2) {
                        along = int(cell / stride) % side
                        printf "%.4f,%d,%s,%d,100000\n", time, rank[cell], event,
                            rank[cell + ((along + step + side) % side - along) * stride]
                    }
        }
        BEGIN {
            count = side ^ dimensions
            seed = 1
            for (i = 0; i < count; i++) {
                seed = seed * 16807 % 2147483647
                rank[i] = rank[seed % (i + 1)]
                rank[seed % (i + 1)] = i
            }
            print "time,node,event,peer,bytes"
            for (round = 0; round < 4; round++) {
                exchange(round * 0.004, "send")
                exchange(round * 0.004 + 0.003, "recv")
            }
        }'
}

# place TITLE TRACE OPTION...
place() {
    measure "$1" "$seecube" place "$out/$2.csv" --bandwidth 1GB/s --json -o "$out/placement.csv" "${@:3}"
    show "$1" "$1"
    sed -n '/^{/,$p' "$log" | jq -r '"    mean hops \(.before.mean_hops) to \(.after.mean_hops); " +
        "hottest channel \(.before.hottest_bytes / 1e6) to \(.after.hottest_bytes / 1e6) MB"'
    local -r seconds=$(calculate "$(median "$1")" %.1f)
    verdict "place 4,096 ranks" "$seconds s" "$seconds" '<' 10
}

stencil 16 3 >"$out/solid.csv"
stencil 64 2 >"$out/flat.csv"
place "16x16x16 stencil on its torus" solid --topology torus:16x16x16
place "64x64 stencil on that torus" flat --topology torus:16x16x16
place "16x16x16 stencil on a fat tree, 16 a node" solid --topology fattree:16x16/1x4 --placement block:16
place "16x16x16 stencil on a dragonfly" solid --topology dragonfly:16x16x16
