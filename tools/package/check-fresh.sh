#!/bin/bash
# Tries the last commit as a stranger would, in fresh Debian 12 roots made from this machine's
# mirror. The trials are in trials.sh. Logs and screenshots go to FOLDER.
# Usage: check-fresh.sh TARBALL FOLDER
set -euo pipefail

((EUID == 0)) || {
    echo "Only root can make and enter a Debian root: use sudo." >&2
    exit 1
}
declare -r tarball=$1 out=$(realpath -m "$2")
declare -r mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -1)
[[ -n $mirror ]] || {
    echo "apt knows no Debian mirror here; try \`apt-get update\`." >&2
    exit 1
}
declare -r work=$(mktemp -d "${TMPDIR:-/var/tmp}/seecube-fresh-XXXXXX")
declare -i passed=0 failed=0
trap '((failed > 0)) || rm -rf --one-file-system "$work"' EXIT

# What a command mounts or leaves running ends with it.
apart() {
    unshare --mount --pid --kill-child "$@"
}

make_roots() {
    apart debootstrap --variant=minbase --include=make bookworm "$work/builder" "$mirror" || return
    apt-config dump | sed -nE '/^Acquire::(https?::|Check-)/p' >"$work/builder/etc/apt/apt.conf.d/host"
    echo force-unsafe-io >"$work/builder/etc/dpkg/dpkg.cfg.d/quick"
    cp /etc/hosts "$work/builder/etc/"
    cp tools/package/trials.sh "$work/builder/srv/"
    cp "$tarball" "$work/builder/srv/seecube.tar.gz"
    git clone --quiet --bare --no-local . "$work/builder/srv/seecube.git" &&
        cp -a "$work/builder" "$work/user"
}

try() {
    local -r root=$work/$1 trial=$2
    local -ri started=$SECONDS
    local verdict="ok  "
    apart sh -ec 'mkdir -p "$0/out"; mount --bind "$1" "$0/out"; mount -t proc proc "$0/proc"
        mount --rbind /dev "$0/dev"; mount --rbind /sys "$0/sys"; mount -t tmpfs shm "$0/dev/shm"
        exec chroot "$0" env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
            bash /srv/trials.sh "$2"' "$root" "$out" "$trial" >"$out/$trial.log" 2>&1 </dev/null ||
        verdict=FAIL
    if [[ $verdict == FAIL ]]; then failed+=1 && tail -20 "$out/$trial.log"; else passed+=1; fi
    echo "$verdict ${trial//_/ } ($((SECONDS - started)) s)"
}

mkdir -p "$out"
rm -f "$out"/*.{log,png,deb}
make_roots >"$out/roots.log" 2>&1 || {
    tail "$out/roots.log" >&2
    exit 1
}
try builder make_alone_names_what_is_missing
try builder make_run_with_no_display_writes_frames
try builder make_run_opens_the_window
try builder the_tarball_installs_and_uninstalls
try builder make_test_passes_for_a_user_with_sudo
try builder make_deb_gives_a_valid_package
try builder a_clone_builds_with_clang_and_is_not_needed_afterwards
try builder the_window_and_otf2_can_be_left_out
try user the_package_brings_what_it_needs
try user removing_the_package_leaves_nothing
try user a_login_node_builds_without_motif_otf2_or_mpi
try user make_run_does_without_a_package_that_apt_lacks

echo "Logs and screenshots are in $out"
((failed == 0)) || echo "The roots are kept in $work, with nothing mounted in them."
echo "$passed passed, $failed failed"
((failed == 0))
