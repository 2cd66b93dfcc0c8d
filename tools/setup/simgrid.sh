# For scripts to source: runs the programs of simgrid-programs.c under SimGrid. The caller sets
# `scratch` to a folder.

# The algorithms that SimGrid is told to use, as --algorithms spells them.
declare -r simgrid_algorithms=allreduce=doubling,bcast=binomial,alltoall=pairwise,allgather=pairwise

simgrid_build() {
    smpicc -O2 "$(dirname "${BASH_SOURCE[0]}")/simgrid-programs.c" -o "$scratch/simgrid-programs"
}

# simgrid_command PROGRAM ROUNDS NODES TOPOLOGY MB/S PLACEMENT [OUT.paje]   sets the array `simgrid`
# to the command. TOPOLOGY is as Seecube spells it. PLACEMENT is a file of rank,node or is empty.
simgrid_command() {
    local -r nodes=$3 sizes=${4#*:}
    local shape=
    case $4 in
    torus:*) shape="topology=\"TORUS\" topo_parameters=\"${sizes//x/,}\"" ;;
    fattree:*) shape="topology=\"FAT_TREE\" topo_parameters=\"$sizes\"" ;;
    dragonfly:*) shape="topology=\"DRAGONFLY\" topo_parameters=\"$sizes\"" ;;
    esac
    cat >"$scratch/platform.xml" <<END
<?xml version="1.0"?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-$((nodes - 1))" speed="1Gf"
bw="${5}MBps" lat="5us" sharing_policy="SPLITDUPLEX" $shape/></platform>
END
    if [[ $6 ]]; then sed '1d; s/.*,/n/' "$6"; else seq -f n%.0f 0 $((nodes - 1)); fi >"$scratch/hosts"
    simgrid=(env -C "$scratch" smpirun -np "$nodes" -platform platform.xml -hostfile hosts --log=root.thresh:error
        --cfg={network/model:CM02,network/crosstraffic:0,smpi/simulate-computation:no,smpi/async-small-thresh:65536}
        --cfg=smpi/{allreduce:rdb,bcast:binomial_tree,alltoall:pair,allgather:pair})
    [[ -z ${7-} ]] || simgrid+=(-trace -trace-file "$7" --cfg=tracing/{smpi/display-sizes:yes,precision:9})
    simgrid+=(./simgrid-programs "$1" "$2")
}
