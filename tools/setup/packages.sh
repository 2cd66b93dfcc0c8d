#!/bin/bash
# Finds what the machine lacks for some groups of work (the first column below).
#   packages.sh check GROUP...     names what is essential and missing; installs nothing
#   packages.sh install GROUP...   installs all that is missing on Debian and its kin, saying so
#                                  first; elsewhere it does as check does
set -euo pipefail

# group, whether work stops without it, Debian package, how to look for it, what to look for
readonly needs="
build    essential make                      command  make
build    essential gcc                       compiler ${CC:-cc}
build    essential libc6-dev                 header   stdio.h
build    essential pkg-config                command  pkg-config
build    essential libpng-dev                library  libpng
build    essential libfreetype-dev           library  freetype2
build    essential libfontconfig-dev         library  fontconfig
build    essential libpango1.0-dev           library  pangocairo
build    essential zlib1g-dev                library  zlib
build    essential libarchive-dev            library  libarchive
build    essential libxxhash-dev             library  libxxhash
build    essential libdw-dev                 library  libdw
build    essential libiberty-dev             header   libiberty/demangle.h
build    essential libscotch-dev             header   scotch/scotch.h
window   essential libx11-dev                library  x11
window   essential libxext-dev               library  xext
window   essential libxt-dev                 library  xt
window   essential libmotif-dev              header   Xm/Xm.h
build    optional  libopen-trace-format2-dev library  otf2
build    optional  libyaml-dev               library  yaml-0.1
build    optional  fontconfig                command  fc-list
build    optional  fonts-inter               font     Inter
build    optional  fonts-dejavu-core         font     DejaVu Sans
test     essential libcmocka-dev             library  cmocka
test     essential libcjson-dev              library  libcjson
test     essential xvfb                      command  Xvfb
test     essential xdotool                   command  xdotool
test     essential xclip                     command  xclip
test     essential poppler-utils             command  pdftotext
test     essential librsvg2-bin              command  rsvg-convert
test     essential libxml2-utils             command  xmllint
test     essential jq                        command  jq
test     essential xz-utils                  command  xz
test     essential zstd                      command  zstd
test     essential bzip2                     command  bzip2
test     essential zip                       command  zip
test     optional  openbox                   command  openbox
test     optional  ffmpeg                    command  ffmpeg
test     optional  fonts-noto-color-emoji    font     Noto Color Emoji
test     optional  locales                   file     /usr/share/i18n/locales/de_DE
test     optional  libopenmpi-dev            library  ompi
test     optional  openmpi-bin               command  mpirun.openmpi
test     optional  mpich                     command  mpirun.mpich
test     optional  gfortran                  command  gfortran
test     optional  libmpich-dev              library  mpich
test     optional  libsimgrid-dev            command  smpirun
real     essential libopenmpi-dev            library  ompi
real     essential lammps                    command  lmp
real     essential lammps-examples           file     /usr/share/lammps/examples/melt/in.melt
real     essential scalapack-mpi-test        file     /usr/share/doc/scalapack-mpi-test/copyright
real     essential nwchem-openmpi            command  nwchem.openmpi
real     essential nwchem-data               file     /usr/share/nwchem/libraries/sto-3g
real     essential iproute2                  command  ip
real     essential hpcc                      command  hpcc
real     essential jq                        command  jq
slurm    essential slurmctld                 command  slurmctld
slurm    essential slurmd                    command  slurmd
slurm    essential slurm-client              command  srun
slurm    essential munge                     command  munged
slurm    essential openmpi-bin               command  mpirun.openmpi
slurm    essential mpich                     command  mpirun.mpich
slurm    essential libmpich-dev              library  mpich
slurm    essential procps                    command  pgrep
pictures essential xvfb                      command  Xvfb
pictures essential xdotool                   command  xdotool
pictures essential imagemagick               command  import
pictures essential pngquant                  command  pngquant
bench    essential time                      file     /usr/bin/time
bench    essential xvfb                      command  Xvfb
bench    essential xdotool                   command  xdotool
bench    essential x11-utils                 command  xprop
bench    essential jq                        command  jq
bench    essential libsimgrid-dev            command  smpirun
bench    essential libcairo2-dev             library  cairo
bench    essential vite                      command  vite
bench    essential pajeng                    command  pj_dump
bench    essential otf2-tools                command  otf2-print
bench    essential libopen-trace-format2-dev library  otf2
bench    essential libopenmpi-dev            library  ompi
bench    essential eztrace                   command  eztrace
bench    essential lammps                    command  lmp
bench    essential lammps-examples           file     /usr/share/lammps/examples/melt/in.melt
deb      essential dpkg-dev                  command  dpkg-shlibdeps
deb      optional  libopenmpi-dev            library  ompi
deb      optional  openmpi-bin               command  mpicc.openmpi
deb      optional  libmpich-dev              library  mpich
deb      optional  mpich                     command  mpicc.mpich
fresh    essential debootstrap               file     /usr/sbin/debootstrap
fuzz     essential clang                     command  clang
fuzz     essential libclang-rt-14-dev        runtime  fuzzer
browser  optional  chromium                  command  chromium
lint     essential clang-format              command  clang-format
lint     essential clang-tidy                command  clang-tidy
"

present() {
    local -r how=$1 what=$2
    case $how in
    compiler) command -v "${what%% *}" ;;
    command) command -v "$what" ;;
    library) pkg-config --exists "$what" ;;
    header) echo "#include <$what>" | ${CC:-cc} ${CPPFLAGS:-} -M -x c - ;;
    font) [[ -n $(fc-list "$what") ]] ;;
    file) [[ -e $what ]] ;;
    runtime) compgen -G "$(clang -print-runtime-dir)/libclang_rt.$what*.a" ;;
    esac >/dev/null 2>&1
}

# Prints "package what" for each missing need of the groups.
missing() {
    local -r wanted=$1 groups=" ${*:2} "
    local group importance package how what
    while read -r group importance package how what; do
        [[ $groups == *" $group "* && ($wanted == all || $importance == essential) ]] || continue
        present "$how" "$what" || echo "$package $what"
    done <<<"$needs"
}

check() {
    local -r absent=$(missing essential "$@")
    local package what
    [[ -n $absent ]] || return 0
    echo "Seecube needs these, which are missing:" >&2
    while read -r package what; do
        echo "  $what (on Debian: $package)" >&2
    done <<<"$absent"
    echo "On Debian and Ubuntu, \`make run\` and \`make test\` install them." >&2
    return 1
}

# Prints those of the packages that apt can install. Debian's kin lack a few, or name them otherwise.
on_offer() {
    local package
    if apt-get install --simulate "$@" >/dev/null 2>&1; then
        printf '%s\n' "$@"
        return
    fi
    for package; do
        if apt-get install --simulate "$package" >/dev/null 2>&1; then
            echo "$package"
        else
            echo "apt cannot install $package here; going on without it." >&2
        fi
    done
}

install() {
    local -a packages=() as_root=()
    mapfile -t packages < <(missing all "$@" | cut -d' ' -f1)
    if ((${#packages[@]} > 0)) && command -v apt-get >/dev/null; then
        ((EUID == 0)) || as_root=(sudo)
        echo "Installing with ${as_root[*]:+sudo }apt-get: ${packages[*]}"
        "${as_root[@]}" apt-get update -qq || true
        mapfile -t packages < <(on_offer "${packages[@]}")
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "${packages[@]}" ||
            echo "That did not work; going on with what is here." >&2
    fi
    check "$@"
}

case ${1:-} in
check | install) "$@" ;;
*)
    echo "usage: packages.sh check|install GROUP..." >&2
    exit 2
    ;;
esac
