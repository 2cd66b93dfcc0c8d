#!/bin/bash
# Prints the chooser's list of stand-ins: each call that a collector exports, and the names that
# Fortran's three bindings have for it.
# Usage: list-calls.sh COLLECTOR...
set -euo pipefail

for collector; do
    "${NM:-nm}" --dynamic --defined-only "$collector"
done | awk '$3 ~ /^MPIX?_/ { print $3 }' | LC_ALL=C sort -u | awk '
    function fortran(ending) { print "FORTRAN_STAND_IN(" name ending ")" }
    { print "C_STAND_IN(" $1 ")"; name = tolower($1) }
    sub(/_c$/, "", name) { fortran("_f08_large_"); fortran("_f08ts_large_"); next }
    { fortran("_"); fortran("_f08_"); fortran("_f08ts_") }
    name ~ /^mpi_win_allocate/ { fortran("_cptr_") }
    name ~ /^mpi_init/ { fortran("__") }'
