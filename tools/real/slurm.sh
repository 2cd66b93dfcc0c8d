#!/bin/bash
# Runs a command on host h1 of cluster.sh, with a private Slurm that manages the four hosts. Its
# key, configuration, state and logs are in a temporary folder. The daemons are in a PID namespace,
# so they and all jobs end with the command. It needs root, munge, slurmctld and slurmd.
# Usage: slurm.sh TOPOLOGY.CONF COMMAND...
#   slurm.sh doc/samples/four-hosts/topology.conf srun -N 4 hostname
set -euo pipefail

declare -r self=$(realpath "$0")
declare -r cluster=$(dirname "$self")/cluster.sh
declare -ra hosts=(h1 h2 h3 h4)

# Each host claims four cores, whatever the machine has.
write_configuration() {
    cat <<END
ClusterName=seecube
SlurmctldHost=h1
SlurmUser=root
AuthInfo=socket=$state/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$state/controller
SlurmctldPidFile=$state/slurmctld.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdPidFile=$state/%n/slurmd.pid
SlurmdLogFile=$state/%n/slurmd.log
SlurmdSpoolDir=$state/%n
TmpFS=$state/%n
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
LaunchParameters=use_interactive_step
TopologyPlugin=topology/tree
SlurmdParameters=config_overrides
NodeName=h[1-4] CPUs=4
PartitionName=all Nodes=ALL Default=YES
END
}

fail_to_start() {
    tail -n 10 "$state"/*.log "$state"/h?/slurmd.log >&2 || true
    echo "slurm.sh: Slurm did not start" >&2
    exit 1
}

wait_until_idle() {
    local -ri limit=SECONDS+60
    until [[ $(sinfo --noheader --format '%D %T' 2>/dev/null) == "${#hosts[@]} idle" ]]; do
        ((SECONDS < limit)) || fail_to_start
        sleep 0.2
    done
}

start_slurm() {
    export SLURM_CONF=$state/slurm.conf
    write_configuration >"$SLURM_CONF"
    # No cgroup is used, but slurmd would look for them to choose a plug-in.
    echo CgroupPlugin=cgroup/v1 >"$state/cgroup.conf"
    mkdir "$state/controller" "${hosts[@]/#/$state/}"
    mungekey --create --keyfile "$state/munge.key"
    munged --key-file "$state/munge.key" --socket "$state/munge.socket" --pid-file "$state/munged.pid" \
        --log-file "$state/munged.log" --seed-file "$state/munged.seed"
    slurmctld || fail_to_start
    for host in "${hosts[@]}"; do
        "$cluster" --on "$host" slurmd || fail_to_start
    done
    wait_until_idle
}

if [[ ${1-} == --inside ]]; then
    declare -r state=$2
    start_slurm
    "${@:3}"
    exit
fi
if (($# < 2)); then
    echo "Usage: slurm.sh TOPOLOGY.CONF COMMAND..." >&2
    exit 2
fi

declare -r state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
chmod 711 "$state" # munged wants its socket to be within everyone's reach
cp "$1" "$state/topology.conf"
"$cluster" 1000 /dev/null unshare --pid --mount-proc --kill-child "$self" --inside "$state" "${@:2}"
