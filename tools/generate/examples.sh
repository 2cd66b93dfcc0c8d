#!/bin/bash
# Remakes the generated examples by running the commands in the table of traces/README.md.
# Usage: examples.sh GENERATOR FOLDER
set -euo pipefail

generator=$1
folder=$2
row='^\| `([a-z0-9][a-z0-9.-]*)/?` \|.*\| `([^`]+)` \|$'

while IFS= read -r line; do
    [[ $line =~ $row ]] || continue
    output=$folder/${BASH_REMATCH[1]}
    read -ra arguments <<<"${BASH_REMATCH[2]}"
    if [[ -d $output ]]; then
        rm -f -- "$output"/node-*.csv*
    fi
    "$generator" "${arguments[@]}" -o "$output"
done <"$(dirname "$0")/../../traces/README.md"
