#!/bin/bash
# Makes a Debian package of a finished build.
# Usage: deb.sh BUILD VERSION
set -euo pipefail
umask 022

declare -r build=$1 version=$2 architecture=$(dpkg --print-architecture)
declare -r work=$(mktemp -d)
declare -r root=$work/debian/seecube package=$build/seecube_${version}_$architecture.deb
declare -r maintainer="${DEBFULLNAME:-The Seecube developers} <${DEBEMAIL:-nobody@seecube.invalid}>"
trap 'rm -rf "$work"' EXIT

tools/package/install.sh install "$build" "$root/usr" >/dev/null
rm "$root/usr/share/seecube/installed-files"
mv "$root"/usr/share/doc/seecube/{LICENSE,copyright}
printf 'seecube (%s) unstable; urgency=low\n\n  * Packaged by "make deb".\n\n -- %s  %s\n' \
    "$version" "$maintainer" "$(date -R)" >"$root/usr/share/doc/seecube/changelog"
gzip -9n "$root"/usr/share/{man/man1/*.1,doc/seecube/changelog}
strip --strip-unneeded "$root"/usr/bin/* "$root"/usr/lib/seecube/*.so

# A collector is only ever loaded beside its MPI, so the package need not depend on one.
mkdir "$root/DEBIAN"
echo "Source: seecube" >"$work/debian/control"
declare -r libraries=$(cd "$work" && dpkg-shlibdeps -O debian/seecube/usr/bin/* 2>/dev/null | cut -d= -f2-)
[[ -n $libraries ]] || {
    echo "dpkg-shlibdeps found no dependencies" >&2
    exit 1
}

cat >"$root/DEBIAN/control" <<END
Package: seecube
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: $libraries, libpangocairo-1.0-0, fonts-inter | fonts-dejavu-core
Recommends: fonts-inter
Suggests: ffmpeg, fonts-noto-color-emoji, openmpi-bin | mpich, libsimgrid-dev
Section: science
Priority: optional
Description: visualizer of message-passing programs
 Seecube merges the per-node traces of an MPI, iPSC or NCUBE program and
 replays the state of every node and channel of its network in real time.
END
(cd "$root" && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build "$root" "$package" >/dev/null
echo "Made $package"
