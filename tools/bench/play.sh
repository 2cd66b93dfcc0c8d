#!/bin/bash
# Measures seeking, drawing and playing: in the library, and in the window on an X server of its own.
# Usage: play.sh BUILD [engine|window]
#        play.sh BUILD open TRACE   prints the seconds until the first picture, and until the whole run's
set -euo pipefail
export LC_ALL=C

declare -r here=$(dirname "$(realpath "$0")") build=$(realpath "$1")
declare -r work=$build/bench seecube=$build/seecube
declare -r states=$work/play.states four_views=torus,cube,matrix,timeline
declare -a started=()
source "$here/measure.sh"

# trace NAME ARGUMENT...   prints the path of a generated trace, merged by this build of seecube.
trace() {
    local -r path=$work/play-$1.sct
    if [[ ! $path -nt $seecube ]]; then
        "$build/seecube-generate" "${@:2}" --jitter 100us -o "$path.csv" &>/dev/null
        "$seecube" merge "$path.csv" -o "$path" &>/dev/null
        rm "$path.csv"
    fi
    echo "$path"
}

# probe PREFIX MEASURE TRACE [KEY=VALUE...]   adds each figure to the series PREFIX.NAME.
probe() {
    local figures name value
    figures=$("$build/seecube-bench-play" "${@:2}")
    while read -r name value; do
        sample "$1.$name" "$value"
    done <<<"$figures"
}

figure() {
    calculate "$(median "$1")" %.1f
}

note() {
    printf '    %-44s %s\n' "$1" "$2"
}

measure_engine() {
    local name
    for name in short long crossing; do
        probe $name seeks "${!name}"
        note "seek, 10-cube, $name" "$(figure $name.seek) ms, at worst $(figure $name.seek-worst)"
        sample seeks "$(median $name.seek)"
    done
    local -r seek=$(printf '%s' "${samples[seeks]}" | sort -g | tail -n 1)
    verdict "random seek, 10-cube" "$(calculate "$seek" %.1f) ms" "$seek" '<=' 16

    # Where a step passes a checkpoint but is shorter than the window, a frame is the very work of a
    # seek to its moment, and differs only by chance. At every other speed it is less.
    probe long speeds "$long"
    note "frame time at the worst playback speed" "$(figure long.play) ms"
    local -r play=$(calculate "$(median long.play-to-seek)" %.2f)
    verdict "playing at the worst speed" "$play times a seek" "$play" '<=' 1.05

    probe short torus "$short"
    note "torus frame; memcpy" "$(median short.torus | cut -c1-5) ms; $(median short.memcpy | cut -c1-5) ms"
    local -r torus=$(ratio short.torus short.memcpy)
    verdict "torus frame" "$torus times a memcpy" "$torus" '<=' 4

    for name in circle cube; do
        probe $name drag "$short" view=$name
        note "moving the camera, 10-cube, $name view" "$(figure $name.drag) ms"
    done

    probe long index "$long"
    note "building the index, 10-cube" \
        "$(calculate "$(median long.index) * 1e6 / $(median long.events)" %.0f) ns an event"
}

# Ends what this script started, from the newest down to so many.
stop_down_to() {
    while ((${#started[@]} > $1)); do
        kill "${started[-1]}" 2>/dev/null || true
        wait "${started[-1]}" 2>/dev/null || true
        unset 'started[-1]'
    done
}

# await COMMAND...   for up to a minute.
await() {
    for _ in $(seq 3000); do
        ! "$@" || return 0
        sleep 0.02
    done
    echo "play.sh: waited in vain for: $*" >&2
    return 1
}

start_server() {
    rm -f "$work/play.display"
    Xvfb -displayfd 3 -screen 0 1920x1080x24 -nolisten tcp -noreset 3>"$work/play.display" 2>/dev/null &
    started+=($!)
    await test -s "$work/play.display"
    export DISPLAY=:$(<"$work/play.display")
}

find_window() {
    window=$(xdotool search --onlyvisible --name "$1" | head -n 1) && [[ $window ]]
}

# Writes a line for each state that the window publishes: the wall time, frames, time and playing.
log_states() {
    local line
    local -r pattern='job=\\n.*\\ntime=([0-9]+).*playing=(-?[0-9]).*frames=([0-9]+)'
    while read -r line; do
        [[ ! $line =~ $pattern ]] ||
            echo "$EPOCHREALTIME ${BASH_REMATCH[3]} ${BASH_REMATCH[1]} ${BASH_REMATCH[2]}"
    done
}

# open_window TRACE OPTION...
open_window() {
    stop_down_to 1
    rm -f "$states"
    "$seecube" "$@" --no-session -geometry 1600x1000 &
    started+=($!)
    await find_window '\.sct - Seecube'
    xprop -spy -id "$window" _SEECUBE_STATE > >(log_states >"$states") 2>/dev/null &
    started+=($!)
    await test -s "$states"
}

# Plays for five seconds, after one in which to settle, and prints the frames a second.
frame_rate() {
    xdotool mousemove --window "$window" 2 2 windowfocus "$window" key space
    sleep 6
    xdotool key space
    awk '$4 == 1 && !start { start = $1 }
        $4 == 1 && $1 > start + 1 { if (!from) { from = $1; first = $2 } to = $1; last = $2 }
        END { printf "%.0f", (to > from ? (last - first) / (to - from) : 0) }' "$states"
}

latest_time() {
    tail -n 1 "$states" | cut -d' ' -f3
}

has_left() {
    [[ $(latest_time) != "$1" ]]
}

# Clicks on the traffic strip, and notes how long it is until the picture has been drawn.
measure_clicks() {
    local x time start
    find_window '^strip$'
    for x in 700 150 520 60 810 330 640 240 450 760 100; do
        xdotool mousemove --window "$window" $x 20
        sleep 0.5
        time=$(latest_time)
        start=$EPOCHREALTIME
        xdotool click --delay 0 1
        await has_left "$time"
        sample click "$(awk -v start="$start" -v time="$time" \
            '$1 > start && $3 != time { print ($1 - start) * 1000; exit }' "$states")"
    done
}

measure_window() {
    start_server
    open_window "$long" --view $four_views --at 0
    local rate=$(frame_rate)
    verdict "window, four views of a 10-cube" "$rate frames a second" "$rate" '>=' 60

    open_window "$(trace fat-tree shift,distance=300 --topology fattree:16x16x16 -b 1M --rounds 20)" --at 0
    rate=$(frame_rate)
    verdict "window, fat tree of 4,096 hosts" "$rate frames a second" "$rate" '>=' 60

    local -r cube=$(trace cube exchange -d 16 --rounds 2)
    local -r speed=$("$seecube" info "$cube" --json | jq '.duration * 1e6 / .events * 1e9 | floor')
    open_window "$cube" --at 30% --speed "${speed}ns"
    rate=$(frame_rate)
    verdict "window, 16-cube, a million events a second" "$rate frames a second" "$rate" '>=' 30
    measure_clicks
    verdict "window, 16-cube, seek" "$(figure click) ms ($(range click))" "$(median click)" '<=' 500
}

# shows_picture PATTERN   whether the window has drawn a trace, and its state matches.
shows_picture() {
    local -r state=$(xprop -id "$window" _SEECUBE_STATE 2>/dev/null)
    [[ $state =~ \\ntrace=.*frames=[1-9] && $state =~ $1 ]]
}

measure_opening() {
    start_server
    local -r start=$EPOCHREALTIME
    "$seecube" "$1" --no-session &
    started+=($!)
    await find_window ' - Seecube'
    await shows_picture .
    local -r first=$EPOCHREALTIME
    await shows_picture 'job=\\n'
    echo "$(calculate "$first - $start") $(calculate "$EPOCHREALTIME - $start")"
}

mkdir -p "$work"
trap 'stop_down_to 0' EXIT
if [[ ${2:-} == open ]]; then
    measure_opening "$3"
    exit
fi
declare -r short=$(trace short exchange -d 10 --rounds 10) long=$(trace long exchange -d 10 --rounds 100)
declare -r crossing=$(trace crossing alltoall-xor -d 10)
[[ ${2:-} == window ]] || measure_engine
[[ ${2:-} == engine ]] || measure_window
