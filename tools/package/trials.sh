#!/bin/bash
# The trials that check-fresh.sh runs, in order, inside its roots. They install and delete packages,
# so they are for no other place. The sources are in /srv, and what is to be kept goes to /out.
# Usage: trials.sh TRIAL
set -euxo pipefail
shopt -s inherit_errexit
[[ -f /srv/seecube.tar.gz && -d /out ]]
export DEBIAN_FRONTEND=noninteractive

get() {
    apt-get update -qq
    apt-get install -y -qq --no-install-recommends "$@"
}

# Both run a command and look for a text in its output. With `refuses` the command must fail.
says() {
    local output
    output=$("${@:2}" 2>&1) || { echo "$output" && false; }
    grep -F -- "$1" <<<"$output"
}

refuses() {
    local output
    if output=$("${@:2}" 2>&1); then false; fi
    grep -F -- "$1" <<<"$output"
}

enter_sources() {
    [[ -d /srv/sources ]] || tar -C /srv -xf /srv/seecube.tar.gz --transform 's,^[^/]*,sources,'
    cd /srv/sources
}

await() {
    for _ in {1..300}; do
        if xprop -name "tour-8.csv.gz - Seecube" _SEECUBE_STATE | grep -E "$1"; then return; fi
        sleep 0.2
    done
    false
}

# The command must open the example, paint it, play it on Space, and quit without a complaint.
shows_the_example() {
    local display
    get xvfb xdotool x11-utils netpbm
    read -r display < <(Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 1600x900x24 -fbdir /tmp)
    export DISPLAY=:$display
    "${@:2}" 2>/tmp/complaints &
    await 'frames=[1-9]'
    xwdtopnm /tmp/Xvfb_screen0 | pnmdepth 255 | tee /tmp/screen.ppm | pnmtopng >"/out/$1.png"
    (($(ppmhist -noheader /tmp/screen.ppm | wc -l) > 500))
    xdotool mousemove 900 8 key space
    await 'playing=1'
    await 'frames=[1-9][0-9]'
    xdotool key ctrl+q
    wait $!
    diff /dev/null /tmp/complaints
}

# From another folder, the commands of the installation under a prefix work on its examples.
commands_work() {
    local -r seecube=$1/bin/seecube trace=$1/share/seecube/traces/alltoall-naive-6.csv.gz
    cd "$(mktemp -d)"
    "$1/bin/seecube-generate" ring-gray -d 4 -o ring.csv
    "$seecube" merge ring.csv -o ring.sct
    for command in info messages dump top profile waits; do "$seecube" "$command" ring.sct >/dev/null; done
    "$seecube" state "$trace" --at 1ms --param channel.messages >/dev/null
    says "79.07 ms" "$seecube" find "$trace" 'channel.messages >= 12'
    says "58.1% longer" "$seecube" compare "${trace/naive/xor}" "$trace"
    "$seecube" embed --dimension 4 --grids
    "$seecube" config --write settings
    "$seecube" report "$trace" -o report.html
    "$seecube" render "$trace" -o figure.png 2>&1 | diff /dev/null -
    test -s report.html -a -s figure.png
}

# Records a teaching program with the installation under a prefix and an MPI, or with the given end.
record() {
    cd "$(mktemp -d)"
    "mpicc.$2" -I"$1/include" "$1/share/seecube/period/fft.c" -lm -o fft
    local -a mpirun=(mpirun.openmpi --allow-run-as-root --oversubscribe --mca btl self,vader
        --mca oob_tcp_if_include lo)
    [[ $2 == openmpi ]] || mpirun=(env UCX_TLS=self,sm mpirun.mpich -hosts 127.0.0.1)
    says "${3:-Recorded 4 ranks}" "$1/bin/seecube" record -o run -- "${mpirun[@]}" -np 4 ./fft
    [[ -n ${3:-} ]] || (($("$1/bin/seecube" messages run | wc -l) > 8))
}

lacks_the_window_and_otf2() {
    commands_work "$1"
    refuses "this build has no window" "$1/bin/seecube"
    printf '\3\102OTF2\0\1\2\3\0\0' >traces.otf2
    refuses "libotf2" "$1/bin/seecube" info traces.otf2
    ldd "$1/bin/seecube" | sed -n '/libX\|otf2\|trace-format/p' | diff /dev/null -
    test ! -e "$1/share/applications"
}

make_alone_names_what_is_missing() {
    enter_sources
    refuses "(on Debian: gcc)" make
}

make_run_with_no_display_writes_frames() {
    enter_sources
    says "There is no display" make run
    cp build/frames/frame0018.png /out/make-run-frame.png
}

make_run_opens_the_window() {
    enter_sources
    shows_the_example make-run make run
}

the_tarball_installs_and_uninstalls() {
    enter_sources
    make install DESTDIR=/tmp/stage PREFIX=/opt/cube
    (commands_work /tmp/stage/opt/cube)
    make uninstall DESTDIR=/tmp/stage PREFIX=/opt/cube
    find /tmp/stage ! -type d -o -name '*seecube*' | diff /dev/null -
}

make_test_passes_for_a_user_with_sudo() {
    enter_sources
    get sudo
    useradd --create-home stranger
    echo "stranger ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/stranger
    chown -R stranger .
    runuser -u stranger make test
}

make_deb_gives_a_valid_package() {
    enter_sources
    make deb
    cp build/*.deb /out/
    get lintian desktop-file-utils man-db
    lintian --allow-root --fail-on error,warning /out/*.deb
    dpkg-deb --extract /out/*.deb /tmp/package
    desktop-file-validate /tmp/package/usr/share/applications/*.desktop | diff /dev/null -
    for page in /tmp/package/usr/share/man/man1/*; do
        LC_ALL=C.UTF-8 man --warnings -l "$page" 2>&1 >/dev/null | diff /dev/null -
    done
    record /tmp/package/usr openmpi
    record /tmp/package/usr mpich
}

a_clone_builds_with_clang_and_is_not_needed_afterwards() {
    get git clang
    git clone file:///srv/seecube.git /srv/clone
    make -C /srv/clone -j"$(nproc)" CC=clang STRICT=1 PREFIX=/opt/cube install 2>&1 >/dev/null |
        diff /dev/null -
    rm -rf /srv/clone
    commands_work /opt/cube
    record /opt/cube openmpi
    record /opt/cube mpich
    shows_the_example clone /opt/cube/bin/seecube
}

the_window_and_otf2_can_be_left_out() {
    enter_sources
    make -j"$(nproc)" BUILD=build/lean CFLAGS=-O0 MOTIF=no OTF2=no STRICT=1 PREFIX=/opt/lean install
    lacks_the_window_and_otf2 /opt/lean
}

the_package_brings_what_it_needs() {
    get /out/*.deb
    commands_work /usr
    shows_the_example package seecube
}

removing_the_package_leaves_nothing() {
    apt-get remove -y -qq seecube
    find /usr /etc /var/lib/dpkg /root -iname '*seecube*' | diff /dev/null -
}

# It has just the packages that `make` names.
a_login_node_builds_without_motif_otf2_or_mpi() {
    enter_sources
    get $(make 2>&1 | sed -n 's/.*(on Debian: \(.*\))$/\1/p' || true)
    make -j"$(nproc)" CFLAGS=-O0 STRICT=1 install | tee /tmp/said
    for part in "the window" "the OTF2 reader" "the MPI collector"; do grep "without $part" /tmp/said; done
    lacks_the_window_and_otf2 /usr/local
    get libopenmpi-dev openmpi-bin
    record /usr/local openmpi "no collector was built"
}

make_run_does_without_a_package_that_apt_lacks() {
    enter_sources
    printf 'Package: libopen-trace-format2-dev\nPin: version *\nPin-Priority: -1\n' >/etc/apt/preferences
    says "cannot install libopen-trace-format2-dev" make run CFLAGS=-O0
    refuses "cannot open the display" build/seecube
}

"$1"
