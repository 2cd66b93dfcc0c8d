#!/bin/bash
# Writes the man page of seecube or seecube-generate from its own help, so that the two cannot differ.
# Usage: manual.sh PROGRAM VERSION
set -euo pipefail

declare -r seecube=$1 version=$2

escaped() {
    sed -e 's/\\/\\e/g; s/-/\\-/g; s/^[.'\'']/\\\&&/'
}

# Turns the help's lines of options into tagged paragraphs.
as_options() {
    escaped | sed -E 's/^  ((\\-., )?\\-\\-[^ ]+( [^ ]+)?) +(.*)/.TP\n.B \1\n\4/'
}

options_of() {
    "$seecube" "$1" --help | sed -n '/^Options:/,$p' | tail -n +2
}

if [[ $seecube == *-generate ]]; then
    cat <<END
.TH SEECUBE\\-GENERATE 1 "" "seecube $version"
.SH NAME
seecube\\-generate \\- simulate hypercube algorithms, and write their traces
$("$seecube" --help | as_options | sed -E 's/^  ([a-z\\-]+)  +(.*)/.TP\n.B \1\n\2/; s/^Usage: /.SH SYNOPSIS\n/
        2s/.*/.SH DESCRIPTION/; s/^([A-Z][a-z]+): ?/.SH \U\1\n/; s/\n$//; s/^$/.PP/' | sed -z 's/\.PP\n\.SH/.SH/g')
.SH SEE ALSO
.BR seecube (1)
END
    exit
fi

declare -r shared=$(options_of config | grep -v -- --write)

cat <<END
.TH SEECUBE 1 "" "seecube $version"
.SH NAME
seecube \\- show what a message-passing program does to its network
.SH SYNOPSIS
.B seecube
.RI [ TRACE ]
.RI [ OPTIONS ]
.br
.B seecube
.I COMMAND
\\&...
.SH DESCRIPTION
Seecube merges one event trace a node into a global trace, computes the state of every node and
channel at any moment, and replays it as colours on pictures of the machine.
.PP
$("$seecube" --help | sed -n '/^A TRACE/,$p' | sed 's/^ *//' | escaped)
.SH COMMANDS
END
for command in $("$seecube" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
    "$seecube" "$command" --help | sed '/^Options:/,$d' | escaped | sed 's/^Usage: /.SS /; 2d; s/^$/.PP/' | sed '$d'
    options_of "$command" | { grep -vxF "$shared" || true; } | as_options
done
cat <<END
.SH SETTINGS
These mean the same in every command that takes them.
$(as_options <<<"$shared")
.SH ENVIRONMENT
.TP
.B TMPDIR
Where working files go; /var/tmp unless set.
.TP
.B SEECUBE_THREADS
How many threads to use; all cores unless set.
.TP
.B SEECUBE_MPI
The MPI that merge uses under mpirun or srun: openmpi or mpich.
.TP
.B SEECUBE_ALONE
If set, a command runs as if mpirun or srun had not started it.
.SH SEE ALSO
.BR seecube\\-generate (1).
The manual and the examples, in share/doc/seecube and share/seecube under the installation's prefix.
END
