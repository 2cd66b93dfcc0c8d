#!/bin/bash
# usage.sh FILE COMMAND...   runs COMMAND, and appends a line to FILE: its number under mpirun, its
# CPU seconds, its peak resident KiB, and the peak bytes of its working files on disk, which are
# looked at ten times a second.
set -uo pipefail
declare -r file=$1 number=${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-0}} times=$(mktemp)
declare -i peak=0 now
/usr/bin/time -o "$times" -f '%U %S %M' bash -c 'echo $$ >"$0.pid"; exec "$@"' "$times" "${@:2}" &
while kill -0 $! 2>/dev/null; do
    sleep 0.1
    now=$(find "/proc/$(cat "$times.pid" 2>/dev/null)/fd" -lname '*/seecube-?????? (deleted)' \
        -exec stat -L -c %b {} + 2>/dev/null | awk '{ sum += $1 } END { printf "%.0f", sum * 512 }')
    ((now <= peak)) || peak=now
done
wait $!
declare -ri status=$?
tail -n 1 "$times" | awk -v number="$number" -v peak=$peak '{ print number, $1 + $2, $3, peak }' >>"$file"
rm -f "$times" "$times.pid"
exit $status
