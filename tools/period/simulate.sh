#!/bin/bash
# Runs a C program on a simulated hypercube under SimGrid, and leaves a Paje trace.
# Usage: simulate.sh PROGRAM.c MACHINE NODES OUT.paje
# MACHINE is ipsc860 (up to 128 nodes) or ncube2 (up to 1,024).
set -euo pipefail

if (($# != 4)); then
    sed -n '3,4s/^# //p' "$0" >&2
    exit 2
fi
declare -r here=$(dirname "$(realpath "$0")") source=$1 machine=$2 nodes=$3 out=$4
declare -r platform=$here/$machine.xml

refuse() {
    echo "$1" >&2
    exit 1
}

command -v smpirun >/dev/null || refuse "SimGrid is not installed (on Debian: libsimgrid-dev)"
[[ -f $platform ]] || refuse "there is no machine '$machine'; choose ipsc860 or ncube2"
declare -ri most=$(($(sed -n 's/.*radical="0-\([0-9]*\)".*/\1/p' "$platform") + 1))
[[ $nodes =~ ^[1-9][0-9]{0,6}$ ]] && ((nodes <= most)) || refuse "$machine has 1 to $most nodes"

declare -r work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# The headers are two folders up in the source tree, and three once installed.
smpicc -O2 -I"$here/../../include" -I"$here/../../../include" "$source" -lm -o "$work/program"
seq -f 'node%.0f' 0 $((nodes - 1)) >"$work/hosts"
cp "$platform" "$work/platform.xml"
(cd "$work" && smpirun -np "$nodes" -platform platform.xml -hostfile hosts -trace -trace-file trace.paje \
    --cfg=tracing/smpi/display-sizes:yes --cfg=tracing/precision:9 --log=root.thres:warning ./program)
mv "$work/trace.paje" "$out"
