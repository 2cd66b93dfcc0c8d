#!/bin/bash
# Runs a command on host h1 of a TCP cluster inside this machine. It needs root and iproute2.
# Usage: cluster.sh MBIT COUNTERS COMMAND...
#
# Hosts h1 and h2 hang from switch a, h3 and h4 from switch b, and both switches from switch top.
# They are network namespaces that last as long as the command, and nothing is routed out of them.
# Each link carries MBIT megabits a second each way. The file COUNTERS gets the kernel's count of
# the bytes that each channel carried, as from,to,bytes. Open MPI can start ranks on the hosts:
#   cluster.sh 100 counters.csv mpirun --host h1:2,h2:2,h3:2,h4:2 ./program
set -euo pipefail

# Open MPI calls this in place of ssh, with a host and a shell command.
if [[ ${1-} == --on ]]; then
    exec ip netns exec "$SEECUBE_CLUSTER-$2" unshare --uts sh -c "hostname $2; ${*:3}"
fi
if (($# < 3)); then
    echo "Usage: cluster.sh MBIT COUNTERS COMMAND..." >&2
    exit 2
fi
if ((EUID != 0)); then
    echo "cluster.sh: making network namespaces needs root" >&2
    exit 1
fi

declare -r rate=$1 counters=$2 self=$(realpath "$0") names=$(mktemp) subnet=192.0.2
declare -ra hosts=(h1 h2 h3 h4) switches=(a b top) links=(h1-a h2-a h3-b h4-b a-top b-top)
declare -a made=()
declare -rx SEECUBE_CLUSTER=seecube$$
shift 2

remove_cluster() {
    for space in "${made[@]}"; do
        ip netns delete "$space"
    done
    rm -f "$names"
}

# The switches share one namespace.
space_of() {
    if [[ $1 == h? ]]; then echo "$SEECUBE_CLUSTER-$1"; else echo "$SEECUBE_CLUSTER-switches"; fi
}

# The port "a-top" is the end of that link at switch a.
set_up_port() {
    local -r port=$1 owner=${1%-*}
    local -r space=$(space_of "$owner")
    if [[ $owner == h? ]]; then
        ip -n "$space" address add "$subnet.${owner#h}/24" dev "$port"
        echo "$subnet.${owner#h} $owner" >>"$names"
    else
        ip -n "$space" link set dev "$port" master "switch-$owner"
    fi
    ip -n "$space" link set dev "$port" up
    tc -n "$space" qdisc add dev "$port" root tbf rate "${rate}mbit" burst 8kb limit 4mb
}

make_cluster() {
    echo "127.0.0.1 localhost" >"$names"
    for owner in "${hosts[@]}" top; do
        ip netns add "$(space_of "$owner")"
        made+=("$(space_of "$owner")")
        ip -n "$(space_of "$owner")" link set dev lo up
    done
    for switch in "${switches[@]}"; do
        ip -n "$(space_of "$switch")" link add name "switch-$switch" up type bridge
    done
    for link in "${links[@]}"; do
        local low=${link%-*} high=${link#*-}
        ip -n "$(space_of "$low")" link add name "$low-$high" type veth \
            peer name "$high-$low" netns "$(space_of "$high")"
        set_up_port "$low-$high"
        set_up_port "$high-$low"
    done
}

print_counters() {
    echo from,to,bytes
    for link in "${links[@]}"; do
        for port in "$link" "${link#*-}-${link%-*}"; do
            tc -n "$(space_of "${port%-*}")" -s qdisc show dev "$port" |
                awk -v ends="${port/-/,}" '$1 == "Sent" { print ends "," $2 }'
        done
    done
}

trap remove_cluster EXIT
make_cluster

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 \
    OMPI_MCA_plm_rsh_agent="$self --on" OMPI_MCA_plm_rsh_no_tree_spawn=1 \
    OMPI_MCA_btl=self,vader,tcp OMPI_MCA_mpi_yield_when_idle=1 \
    OMPI_MCA_hwloc_base_binding_policy=none \
    OMPI_MCA_btl_tcp_if_include=$subnet.0/24 OMPI_MCA_oob_tcp_if_include=$subnet.0/24

# `ip netns exec` gives the command mounts of its own, so the machine's /etc/hosts is untouched.
ip netns exec "$(space_of h1)" unshare --uts \
    sh -c 'hostname h1 && mount --bind "$0" /etc/hosts && exec "$@"' "$names" "$@"
print_counters >"$counters"
