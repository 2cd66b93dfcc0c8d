#!/bin/bash
# Runs cmocka programs side by side, shows the output of those that fail, and ends with the totals.
# Usage: run-tests.sh PROGRAM...
# A test is skipped if the machine lacks a tool that it needs. Where CI is set, that is a failure.
set -euo pipefail

run_one() {
    local -r program=$1
    local -i status=0
    CMOCKA_MESSAGE_OUTPUT=stdout timeout 300 "$program" >"$program.log" 2>&1 </dev/null || status=$?
    echo "$status" >"$program.status"
}

# Counts the lines of a log that close one test with the given verdict.
count() {
    local -r verdict=$1 log=$2
    sed '/^\[==========\].* run\.$/,/^\[==========\].* Running/d' "$log" |
        grep -c "^\[ *$verdict *\] " || true
}

export TSAN_OPTIONS="suppressions='$PWD/tests/threads.supp'"
export HWLOC_COMPONENTS=-gl # else MPI_Init connects to any X display that it finds
export -f run_one
printf '%s\0' "$@" | xargs -0 -r -n 1 -P "$(getconf _NPROCESSORS_ONLN)" bash -c 'run_one "$0"'

declare -i passed=0 failed=0 skipped=0 good bad skips status
for program in "$@"; do
    good=$(count OK "$program.log")
    bad=$(count FAILED "$program.log")
    skips=$(count SKIPPED "$program.log")
    if [[ -n ${CI:-} ]]; then bad+=skips skips=0; fi
    status=$(<"$program.status")
    # A crash, a leak or a program that ran nothing is a failure too.
    if ((bad == 0 && (status != 0 || good + skips == 0))); then bad=1; fi
    if ((bad > 0)); then
        cat "$program.log"
        echo "FAIL $program (exit status $status)"
    else
        echo "ok   $program ($good)"
    fi
    passed+=good failed+=bad skipped+=skips
done

if ((skipped > 0)); then
    echo "$passed passed, $failed failed, $skipped skipped"
else
    echo "$passed passed, $failed failed"
fi
((failed == 0 && passed > 0))
