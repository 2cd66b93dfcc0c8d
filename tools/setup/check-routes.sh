#!/bin/bash
# Compares Seecube's networks and routes with those of SimGrid, InfiniBand's tools and real sites.
# Usage: check-routes.sh SEECUBE ROUTES FABRICS
#
# ROUTES holds SimGrid runs (NAME/run.paje.gz, NAME.platform.xml, NAME.channels.csv) and ib-ftree36,
# a fabric with its forwarding tables and ibtracert's routes. FABRICS holds files from real sites,
# and MANIFEST.tsv with their counts. If SimGrid is installed, it also routes some further networks.
set -uo pipefail
export LC_ALL=C

declare -r seecube=$1 routes=$2 fabrics=$3
declare -i passed=0 failed=0
[[ -d $routes/ib-ftree36 && -f $fabrics/MANIFEST.tsv ]] || {
    echo "run make check-routes ROUTES=DIR FABRICS=DIR" >&2
    exit 2
}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Usage: check TITLE COMMAND...
check() {
    local result
    if result=$("${@:2}" 2>&1); then
        echo "ok   $1: $result"
        passed+=1
    else
        echo "FAIL $1: $result"
        failed+=1
    fi
}

# Usage: expect FOUND WANTED
expect() {
    echo "$1"
    [[ $1 == "$2" ]] || ! echo "     but should be $2"
}

# An awk function that gives the "FROM TO" of a channel that SimGrid names. The caller sets `spec`.
declare -r simgrid_names='
    function learn_sizes(l, width) {
        split(spec, size, /[:;,]/)
        if (size[1] == "dragonfly") {
            chassis = size[4]; routers = size[6]; on_router = size[8]
            nodes = size[2] * chassis * routers * on_router
            return
        }
        nodes = 1
        for (l = 1; l <= size[2]; l++) nodes *= size[2 + l]
    }
    function ends(name, word, n, a, b, first) {
        if (!nodes) learn_sizes()
        n = split(name, word, "_")
        if (word[1] == "link") {
            # The ids of switches count down from 2N - 1, and may run into those of hosts.
            first = word[5] < nodes * size[3 + size[2]] * size[3 + 2 * size[2]]
            a = first ? word[3] : 3 * nodes - 1 - word[3]; b = 3 * nodes - 1 - word[4]
        } else if (word[1] == "local") {
            a = word[5] * on_router + word[8]; b = nodes + word[5]
        } else if (word[1] == "green") {
            first = nodes + int((word[n - 1] - nodes) / (routers * (routers - 1) / 2)) * routers
            a = first + word[8]; b = first + word[10]
        } else if (word[1] == "black") {
            first = nodes + word[5] * chassis * routers + word[12]
            a = first + word[8] * routers; b = first + word[10] * routers
        } else {
            a = nodes + word[9]; b = nodes + word[11]
        }
        return word[n] == "UP" ? a " " b : b " " a
    }'

# SimGrid adds 16 bytes to each message. Usage: channel_bytes NAME
channel_bytes() {
    local spec
    spec=$(sed -n 's/.*topology="\(.*\)" topo_parameters="\(.*\)".*/\1:\2/p' "$routes/$1.platform.xml" |
        tr -d _ | tr '[:upper:]' '[:lower:]')
    "$seecube" state "$routes/$1/run.paje.gz" --topology "$spec" --at 100% \
        --param channel.total_bytes,channel.total_messages >"$scratch/state" || return
    awk -F, -v spec="$spec" "$simgrid_names"'
        FNR == 1 { next }
        NR == FNR { ours[$1 " " $2] = $3 + 16 * $4; count++; next }
        { theirs++; channel = ends($1 "_" $2); equal += channel in ours && ours[channel] == $3 }
        END {
            printf "%d of %d channels have equal bytes", equal, theirs
            exit !equal || equal != theirs || count != theirs
        }' "$scratch/state" "$routes/$1.channels.csv"
}

# Usage: traced_routes TOPOLOGY TABLES
traced_routes() {
    local -r folder=$routes/ib-ftree36
    "$seecube" network --topology "$folder/$1" --routes "$folder/$2" --route all |
        awk -F, 'NR > 1 { sub(/ > [^ ]*$/, "", $7); gsub(/ > /, " ", $7); print $3, $4, $5, $7 }' |
        sort >"$scratch/ours" || return
    awk -F, 'NR > 1 { print $1, $2, $5, $6 }' "$folder/routes.csv" | sort >"$scratch/theirs"
    expect "$(comm -12 "$scratch/ours" "$scratch/theirs" | wc -l) of $(wc -l <"$scratch/ours") routes" \
        "$(wc -l <"$scratch/theirs") of $(wc -l <"$scratch/theirs") routes"
}

# Usage: counts JQ WANTED OPTION...
counts() {
    local found
    found=$("$seecube" network "${@:3}" --json | jq -r "[$1] | join(\" \")") && expect "$found" "$2"
}

# The manifest's note says how many pairs have routes of each length.
# Usage: route_lengths NOTE OPTION...
route_lengths() {
    local wanted=${1#*crossed: } found
    found=$("$seecube" network "${@:2}" --route all | awk -F, 'NR > 1 { pairs[$5 + 0]++ } END {
        for (hops = 0; hops < 64; hops++)
            if (hops in pairs) printf "%s%s: %d", n++ ? ", " : "", hops ? hops : "no route", pairs[hops]
    }') && expect "$found" "${wanted%%.*}"
}

# Usage: names_damage TABLES OPTION...
names_damage() {
    "$seecube" network "${@:2}" --routes "$1" --json | jq -r .fault | grep -E "${1##*/}:[0-9]+: .* damaged"
}

# Usage: host_list EXPRESSION NAMES
host_list() {
    echo "SwitchName=s Nodes=$1" >"$scratch/list.conf"
    local found wanted=$2
    found=$("$seecube" network --topology "$scratch/list.conf" --csv 2>"$scratch/error" |
        awk -F, '$4 == "s" { print $3 }' | paste -sd,) ||
        { grep -q 'list.conf:1: ' "$scratch/error" && found='(refused)'; }
    [[ $1 != 'n[1-2]-ib' ]] || wanted=n1-ib,n2-ib # since Slurm 23.11
    expect "$found" "$wanted"
}

# Every route must pass the same switches as SimGrid's, but for its jump within a dragonfly's group:
# there its route is no path, and only the first green step and the length are compared. Cables must
# be the same too, except below the top of a route, where SimGrid carries a port over.
# Usage: live_routes KIND SPEC
live_routes() {
    local nodes
    nodes=$("$seecube" network --topology "$2" --json | jq .nodes) || return
    cat >"$scratch/platform.xml" <<END
<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="n" suffix="" radical="0-$((nodes - 1))" speed="1Gf" bw="100MBps" lat="1us"
           sharing_policy="SPLITDUPLEX" topology="$1" topo_parameters="${2#*:}"/>
</platform>
END
    "$scratch/simgrid-routes" "$scratch/platform.xml" >"$scratch/theirs" &&
        "$seecube" network --topology "$2" --csv >"$scratch/channels" &&
        "$seecube" network --topology "$2" --route all >"$scratch/ours" || return
    awk -v spec="$2" "$simgrid_names"'
        FILENAME ~ /channels$/ { split($0, cell, ","); joins[cell[8]] = cell[1] " " cell[2]; next }
        FILENAME ~ /ours$/ { split($0, cell, ","); route[cell[1] " " cell[2]] = cell[6]; next }
        {
            hops = split(route[$1 " " $2], ours, " ")
            jumps = 0
            if (spec ~ /^dragonfly/) {
                if (!nodes) learn_sizes()
                from = int($1 / on_router); to = int($2 / on_router)
                jumps = int(from / routers / chassis) == int(to / routers / chassis) &&
                    from % routers != to % routers && int(from / routers) % chassis != 0
            }
            same = jumps ? hops == 3 + (int(from / routers) != int(to / routers)) : hops == NF - 2
            for (i = 1; i <= (jumps ? 2 : hops); i++) {
                same = same && joins[ours[i]] == ends($(i + 2))
                n = split($(i + 2), word, "_")
                if (spec ~ /^fattree/ && i <= hops / 2 + 1)
                    same = same && int(ours[i] / 2) == word[n - 1]
            }
            pairs++; equal += same; jumped += jumps
        }
        END {
            printf "%d of %d routes agree", equal, pairs
            if (jumped) printf ", %d of them up to the jump", jumped
            exit equal != pairs || pairs != nodes * (nodes - 1)
        }' "$scratch/channels" "$scratch/ours" "$scratch/theirs"
}

for platform in "$routes"/*.platform.xml; do
    name=$(basename "$platform" .platform.xml)
    check "$name" channel_bytes "$name"
done

for topology in ibnetdiscover.txt ibnetdiscover-p.txt; do
    for tables in ibroute.txt dump_fts.txt opensm-lfts.dump; do
        check "ib-ftree36, $topology with $tables" traced_routes $topology $tables
    done
done

while IFS=$'\t' read -r file kind _ _ _ _ _ hosts switches links note; do
    path=$fabrics/$file
    case $kind in
    slurm*)
        if [[ $kind == *yaml ]] && "$seecube" network --topology "$path" 2>&1 | grep 'without libyaml'; then
            continue
        fi
        check "$file" counts .nodes,.switches,.links "$hosts $switches $links" --topology "$path"
        ;;
    ibnetdiscover*)
        [[ $note =~ ([0-9]+)\ distinct\ host\ names\;\ ([0-9]+)\ adapters ]]
        check "$file" counts '.adapters, .switches, .cables, .nodes - .nameless_adapters, .nameless_adapters' \
            "$hosts $switches $links ${BASH_REMATCH[1]} ${BASH_REMATCH[2]}" --topology "$path"
        ;;
    GUID*)
        check "$file" counts '.adapters - .nameless_adapters' "$hosts" \
            --topology "${path/names/ibnetdiscover}" --host-names "$path"
        ;;
    ibroute*)
        check "$file" route_lengths "$note" --topology "${path/ibroute/ibnetdiscover-p}" --routes "$path"
        [[ $note != *DAMAGED* ]] ||
            check "$file" names_damage "$path" --topology "${path/ibroute/ibnetdiscover-p}"
        ;;
    hostlist*)
        while IFS=$'\t' read -r expression names; do
            check "$expression" host_list "$expression" "$names"
        done < <(tail -n +2 "$path")
        ;;
    *) check "$file" expect "$kind" "a kind that this script knows" ;;
    esac
done < <(tail -n +2 "$fabrics/MANIFEST.tsv")

if pkg-config --exists simgrid; then
    # shellcheck disable=SC2046,SC2086 # these are lists of words
    ${CC:-cc} "$(dirname "$0")/simgrid-routes.c" $(pkg-config --cflags --libs simgrid) \
        -o "$scratch/simgrid-routes" || exit
    for sizes in '3;4,3,4;1,2,3;1,1,1' '3;2,3,4;2,2,3;1,2,3' '2;8,4;1,2;1,4' '4;2,2,3,2;1,2,2,3;2,1,2,1'; do
        check "fattree:$sizes" live_routes FAT_TREE "fattree:$sizes"
    done
    for sizes in '3,4;3,2;4,1;2' '4,1;2,1;5,1;1' '2,1;4,1;2,1;3'; do
        check "dragonfly:$sizes" live_routes DRAGONFLY "dragonfly:$sizes"
    done
else
    echo "skip SimGrid is not installed"
fi

echo "$passed passed, $failed failed"
((failed == 0))
