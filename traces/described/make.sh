#!/bin/bash
# Writes the two example traces beside this script. Their times come from the formulas below.
set -euo pipefail
cd "$(dirname "$0")"

# Node 0 of a 3-cube spreads 4 KiB down a binomial tree. A step takes 500 us. The log counts
# processes from 1.
log() { printf '14:03:07.%06d [%d] %s\n' "$1" $(($2 + 1)) "$3"; }

broadcast() {
    for node in {0..7}; do
        log 0 "$node" 'BEGIN spread the matrix'
        if ((node > 0)); then log 20 "$node" 'BLOCK'; fi
        log 1800 "$node" 'END spread the matrix'
    done
    for step in 0 1 2; do
        local start=$((100 + 500 * step))
        for ((node = 0; node < 1 << step; node++)); do
            local child=$((node + (1 << step)))
            log "$start" "$node" "TX to=$((child + 1)) kind=$step len=4096"
            log $((start + 420)) "$child" "RX from=$((node + 1)) kind=$step len=4096"
        done
    done
    log 900 0 'DEBUG heap is fine'
}

{ echo 'relay log, 8 processes'; broadcast | LC_ALL=C sort -s -k1,1; } >broadcast.log

# The nodes of a 2-cube exchange 1 KiB along each dimension in turn. The clock ticks at 16 MHz.
big_endian() {
    for ((byte = $1 - 1; byte >= 0; byte--)); do
        printf '%b' "\\x$(printf %02x $(($2 >> 8 * byte & 255)))"
    done
}

# microseconds, code, argument, tag, bytes
record() {
    big_endian 6 $(($1 * 16))
    big_endian 1 "$2"
    big_endian 1 "$4"
    big_endian 2 "$3"
    big_endian 2 0
    big_endian 4 "$5"
}

mkdir -p monitor
for node in {0..3}; do
    {
        printf 'CUBEMON1'
        for dimension in 0 1; do
            start=$((1000 * dimension + 50 * node))
            partner=$((node ^ 1 << dimension))
            record "$start" 0x20 $((dimension + 1)) 0 0
            record $((start + 100)) 0x10 "$partner" "$dimension" 1024
            record $((1000 * dimension + 50 * partner + 600)) 0x11 "$partner" "$dimension" 1024
            record $((1000 * dimension + 900)) 0x21 $((dimension + 1)) 0 0
        done
    } >"monitor/probe$node.bin"
done
