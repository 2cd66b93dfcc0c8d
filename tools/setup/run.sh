#!/bin/bash
# Opens a trace in the window or, with no display, writes frames of it.
# Usage: run.sh BUILD [TRACE]
set -euo pipefail

declare -r build=$1 trace=${2:-traces/tour-8.csv.gz}
declare -ri frames=24

if [[ -n ${DISPLAY:-} ]]; then
    echo "Opening $trace. Space plays and pauses."
    exec "$build/seecube" window "$trace"
fi

mkdir -p "$build/frames"
"$build/seecube" render "$trace" --frames "$frames" -o "$build/frames/frame%04d.png"
echo "There is no display (DISPLAY is not set), so $frames frames of $trace are in"
echo "$(cd "$build/frames" && pwd)"
