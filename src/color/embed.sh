#!/usr/bin/env bash
# Writes, as C, the table that builtin.h declares: one entry for each colour file named.
set -euo pipefail

echo '#include "color/builtin.h"'
number=0
for file; do
    echo "static const unsigned char text_$((number++))[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '};'
done
echo 'const BuiltinScheme builtin_schemes[] = {'
number=0
for file; do
    echo "    {\"$(basename "$file" .colors)\", text_$number, sizeof text_$number},"
    number=$((number + 1))
done
echo '};'
echo "const size_t builtin_scheme_count = $#;"
