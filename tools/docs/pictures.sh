#!/bin/bash
# Remakes the manual's pictures from the example traces.
# Usage: pictures.sh SEECUBE FOLDER
set -euo pipefail

declare -r seecube=$1 folder=$2

draw() {
    local -r name=$1 trace=$2
    "$seecube" render "traces/$trace" --size 1200x675 "${@:3}" -o "$folder/$name.png"
}

# Photographs the real window, on an X server of its own, after the xdotool commands in `steps`.
photograph() {
    local -r name=$1 steps=$2
    local display
    local -a words
    local -i server program
    exec 3< <(exec Xvfb -displayfd 1 -screen 0 1920x1080x24 -nolisten tcp 2>/dev/null)
    server=$!
    read -r display <&3
    DISPLAY=:$display "$seecube" window --no-session "${@:3}" &
    program=$!
    sleep 3
    read -ra words <<<"$steps"
    ((${#words[@]} == 0)) || DISPLAY=:$display xdotool "${words[@]}"
    import -display ":$display" -window root -trim +repage "$folder/$name.png"
    kill "$program" "$server"
}

photograph window "" traces/tour-8.csv.gz
draw torus hotspot-7.csv.gz --size 1400x700
draw slices alltoall-naive-6.csv.gz --topology torus:4x4x4 --at 10%
draw karnaugh alltoall-naive-6.csv.gz --view karnaugh --at 5%
draw cube exchange-4 --view cube
draw circle ring-gray-4 --view circle,circle:order=gray --window 20%
draw butterfly alltoall-naive-6.csv.gz --view butterfly --at 5%
draw cycles alltoall-naive-6.csv.gz --view cycles --at 5%
draw tree fattree-tapered-32.csv.gz
draw pods tour-8.csv.gz --topology fattree:8x4x8/1x4x2 --view pods
draw groups dragonfly-32.csv.gz
draw levels alltoall-naive-6.csv.gz --topology dragonfly:3x3x8 --view levels --at 5%
draw matrix tour-8.csv.gz --view matrix --at end
draw timeline exchange-4 --view timeline --zoom-to 25%
draw utilization tour-8.csv.gz --view utilization
draw histogram tour-8.csv.gz --view histogram,histogram:histogram=latencies
draw waits deadlock-4.csv.gz --view waits
draw talk talk.conf --scene 2
draw construction exchange-4 --view torus,cycles --channel dimension --at end

photograph tutorial-hottest "key 2 sleep 3 mousemove 60 176 click 1 mousemove 900 8 sleep 2" \
    traces/alltoall-naive-6.csv.gz
draw tutorial-compare alltoall-xor-6.csv.gz --versus traces/alltoall-naive-6.csv.gz --at 10ms \
    --size 1400x700
draw tutorial-rings ring-gray-4 --versus traces/ring-shuffled-4.csv.gz --channel total_messages \
    --at end
draw tutorial-placement recorded-halo.csv.gz --topology doc/samples/four-hosts/topology.conf \
    --better-placement --view tree,timeline --at 220ms --size 1400x860

pngquant --force --ext .png --nofs --strip 256 "$folder"/*.png
