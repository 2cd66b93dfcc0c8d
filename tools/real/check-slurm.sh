#!/bin/bash
# Merges, records and places under the real Slurm of slurm.sh, with both MPIs. Debian's Open MPI
# starts with srun --mpi=pmix, and its MPICH with --mpi=pmi2.
# Usage: check-slurm.sh SEECUBE
set -euo pipefail
export LC_ALL=C HWLOC_COMPONENTS=-gl

declare -r here=$(dirname "$(realpath "$0")") seecube=$(realpath "$1")
declare -r topology=$here/../../doc/samples/four-hosts/topology.conf

if ((EUID != 0)); then
    echo "SKIP Slurm: making network namespaces needs root"
    exit 0
fi
if [[ ${2-} != --in-cluster ]]; then
    "$here/../setup/packages.sh" check slurm 2>/dev/null ||
        { echo "SKIP Slurm: \`tools/setup/packages.sh install slurm\` installs it" && exit 0; }
    exec "$here/slurm.sh" "$topology" "$here/check-slurm.sh" "$seecube" --in-cluster
fi

declare -r work=$(mktemp -d)
declare -ra merge=("$seecube" merge run -o out/run.sct)
declare -ri most_seconds=60
declare -i passed=0 failed=0
trap 'rm -rf "$work"' EXIT

judge() {
    local -r name=$1
    shift
    : >log
    if "$@"; then
        echo "ok   $name"
        passed+=1
    else
        sed 's/^/     /' log
        echo "FAIL $name"
        failed+=1
    fi
}

# Runs a command with an old output in place, and returns its status.
launch() {
    echo old >out/run.sct
    timeout --kill-after 5 $most_seconds "$@" >>log 2>&1
}

is_said_once() {
    (($(grep -c -- "$1" log) == 1))
}

merges() {
    launch "$@" && cmp out/run.sct alone.sct >>log && is_said_once '^Messages: '
}

# refuses MESSAGE COMMAND...
refuses() {
    local -ri start=SECONDS
    ! launch "${@:2}" && ((SECONDS - start < most_seconds)) && is_said_once "$1" &&
        [[ $(ls -A out) == run.sct && $(<out/run.sct) == old ]]
}

# Writes a script that runs a batch job and prints its output. The arguments are its one command.
batch() {
    printf '#!/bin/bash\n%s\n' "${*@Q}" >job.sh
    echo 'sbatch --wait -N 2 -n 4 -o job.out job.sh; status=$?; cat job.out; exit $status'
}

# types_merge COMMAND   types the merge into the shell that the command opens on a terminal.
types_merge() {
    merges script --quiet --return --command "$1" /dev/null <<<"${merge[*]@Q}; exit"
}

# Task 2 has joined the others when it opens its input, which is a pipe. Then it gets the signal.
write_victim() {
    cat >victim.sh <<'END'
#!/bin/bash
signal=$1 seecube=$2
((SLURM_PROCID == 2)) || exec "${@:2}"
rm -f pipe && mkfifo pipe
{ exec 3>pipe && kill "-$signal" $(pgrep --parent $$ --exact seecube) && sleep 1; } &
exec "$seecube" merge pipe -o out/run.sct
END
    chmod +x victim.sh
}

check_merge() {
    local -r mpi=$1 srun=(srun "--mpi=$1" -N 3 -n 5)
    judge "$mpi: five tasks write the file of one process" merges "${srun[@]}" "${merge[@]}"
    judge "$mpi: the same in salloc" merges salloc -N 4 -n 8 "${srun[@]}" "${merge[@]}"
    judge "$mpi: the same in sbatch" merges sh -c "$(batch srun "--mpi=$mpi" "${merge[@]}")"
    judge "$mpi: bad input" refuses 'broken.csv:2: ' "${srun[@]}" "${merge[@]}" broken.csv
    judge "$mpi: hosts that see different files" refuses 'finds other input files' "${srun[@]}" \
        sh -c 'cd "local-$SLURMD_NODENAME" && exec "$0" merge run -o ../out/run.sct' "$seecube"
    judge "$mpi: a killed task" refuses 'process 2 of the merge was ended by signal 9' \
        "${srun[@]}" ./victim.sh KILL "${merge[@]}"
    judge "$mpi: a task that is told to stop" refuses 'process 2 of the merge was stopped' \
        "${srun[@]}" ./victim.sh TERM "${merge[@]}"
}

check_launches() {
    local -r advice='cannot merge together.*Give srun --mpi=pmix'
    judge "tasks that srun does not connect" refuses "$advice" srun --mpi=none -N 2 -n 3 "${merge[@]}"
    judge "the wrong MPI" refuses 'SEECUBE_MPI chose that MPI' \
        env SEECUBE_MPI=mpich srun --mpi=pmix -N 2 -n 3 "${merge[@]}"
    judge "a command that cannot share its work" refuses 'all 3 processes would write it' \
        srun -n 3 "$seecube" dump run -o out/run.sct
    judge "one task" merges srun -n 1 "${merge[@]}"
    judge "srun within srun" merges srun --mpi=pmi2 -n 1 -c 4 srun --overlap --mpi=pmix -n 3 -c 1 "${merge[@]}"
    for family in openmpi mpich; do
        judge "$family: mpirun in salloc" merges salloc -N 2 -n 4 "mpirun.$family" "${merge[@]}"
        judge "$family: mpirun in sbatch" merges sh -c "$(batch "mpirun.$family" "${merge[@]}")"
    done
    judge "alone in a batch script" merges sh -c "$(batch "${merge[@]}")"
    judge "alone in a batch script that a task submitted" merges srun --mpi=pmix -n 2 \
        sh -c "[ \$SLURM_PROCID = 0 ] || exit 0; $(batch "${merge[@]}")"
    judge "alone in the shell of salloc" types_merge "env SHELL=/bin/sh salloc -N 2 -n 4"
    judge "alone in the shell of srun --pty" types_merge "srun --mpi=pmix -N 2 -n 4 --pty sh"
}

# records TRACE COMMAND...
records() {
    launch "$seecube" record -o "$1" -- "${@:2}" && "$seecube" info "$1" --json |
        jq -e '.nodes == 8 and .messages > 0 and .matched == .messages and (.hosts | length) == 4' >>log
}

# lands TRACE HOST-FILE COMMAND...   The hosts in the trace are those that the ranks themselves saw.
lands() {
    records "$1" "${@:3}" && "$seecube" dump "$1" | sed -n 's/^# host [0-9]*: //p' | diff - "$2" >>log
}

check_recording() {
    local -r family=$1 mpi=$2 program=./halo-$1
    local -a command
    "mpicc.$family" -w -O1 "$here/halo.c" -o "$program"
    judge "$family: record srun" records "$family" srun "--mpi=$mpi" -n 8 --ntasks-per-node=2 "$program"
    read -ra command < <("$seecube" place "$family" --topology "$topology" --format slurm -o hosts --json |
        jq -r '.command | sub(" PROGRAM$"; "")') || true
    judge "$family: the command of place puts each rank on its host" \
        lands "$family-placed" hosts env "${command[@]}" "--mpi=$mpi" "$program"
    printf '%s\n' h3 h1 h1 h4 h2 h3 h1 h2 >hosts
    judge "$family: so does an uneven file in an allocation" \
        lands "$family-uneven" hosts salloc -N 4 -n 16 env "${command[@]}" "--mpi=$mpi" "$program"
}

# Slurm gives each task the switches above its host, as top.a.h1.
has_slurms_tree() {
    diff <(srun -N 4 printenv SLURM_TOPOLOGY_ADDR | awk -F. '{ for (i = 1; i < NF; i++) print $i "," $(i + 1) }' | sort -u) \
        <("$seecube" network --topology "$1" --csv | awk -F, 'NR > 1 && $1 > $2 { print $3 "," $4 }' | sort) >>log
}

cd "$work"
mkdir out local-h{1..4}
"$(dirname "$seecube")/seecube-generate" exchange alltoall-naive --rounds 20 --clock-offset 5ms -o run >/dev/null
"$seecube" merge run -o alone.sct >/dev/null
printf 'time,node,event,peer\n1,0,semd,1\n' >broken.csv
files=(run/*)
for i in "${!files[@]}"; do
    install -D -t "local-h$((i % 4 + 1))/run" "${files[i]}"
done
write_victim
scontrol show topology >shown

check_merge pmix
check_merge pmi2
check_launches
check_recording openmpi pmix
check_recording mpich pmi2
judge "topology.conf has the links that Slurm finds in it" has_slurms_tree "$topology"
judge "so has the output of scontrol show topology" has_slurms_tree shown

echo "$passed passed, $failed failed"
((failed == 0))
