#!/bin/bash
# Prints the chooser's list of stand-ins: each call that a collector exports, with as many parameters
# as mpi.h gives it, and the names that Fortran's three bindings have for it.
# Usage: list-calls.sh [COLLECTOR MPICC]...
set -euo pipefail

declarations() {
    printf '#include <mpi.h>\n#ifdef OPEN_MPI\n#include <mpi-ext.h>\n#endif\n' | $1 -E -P -x c - |
        tr '\n' ' ' | grep -oE '\bMPIX?_[A-Za-z0-9_]+ *\([^()]*\)'
}

# Prints "name count" for each wrapper.
count_parameters() {
    awk 'NR == FNR { name = $0; sub(/ *\(.*/, "", name); count[name] = /\(void\)/ ? 0 : gsub(/,/, "") + 1; next }
        $3 !~ /^MPIX?_/ { next }
        $3 in count { print $3, count[$3]; next }
        { print "mpi.h does not declare " $3 >"/dev/stderr"; exit 1 }' \
        <(declarations "$2") <("${NM:-nm}" --dynamic --defined-only "$1")
}

while (($# > 0)); do
    count_parameters "$1" "$2"
    shift 2
done | LC_ALL=C sort -u -k1,1 | awk '
    function list(prefix, count) { return count == 0 ? "" : list(prefix, count - 1) (count > 1 ? ", " : "") prefix count }
    function fortran(ending) { print "FORTRAN_STAND_IN(" name ending ")" }
    { print "C_STAND_IN(" $1 ", (" ($2 ? list("Word w", $2) : "void") "), (" list("w", $2) "))"; name = tolower($1) }
    sub(/_c$/, "", name) { fortran("_f08_large_"); fortran("_f08ts_large_"); next }
    { fortran("_"); fortran("_f08_"); fortran("_f08ts_") }
    name ~ /^mpi_win_allocate/ { fortran("_cptr_") }
    name ~ /^mpi_init/ { fortran("__") }'
