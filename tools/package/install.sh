#!/bin/bash
# Installs Seecube under a root such as /usr/local, or takes it out again. The program finds its
# other files from its own place, so the root may be moved afterwards.
# Usage: install.sh install|uninstall BUILD ROOT
set -euo pipefail
shopt -s nullglob inherit_errexit

declare -r action=$1 build=$2 root=$3
declare -r manifest=share/seecube/installed-files

# Prints "source destination" for each file.
list_files() {
    local file
    for file in "$build"/seecube{,-generate}; do echo "$file bin/${file##*/}"; done
    for file in "$build"/libseecube-*.so; do echo "$file lib/seecube/${file##*/}"; done
    for file in include/*.h; do echo "$file $file"; done
    for file in tools/period/*.{c,xml,sh}; do echo "$file share/seecube/${file#tools/}"; done
    find colormaps traces -type f -printf '%p share/seecube/%p\n'
    find README.md CHANGELOG.md LICENSE doc -type f -printf '%p share/doc/seecube/%p\n'
    for file in "$build"/seecube{,-generate}.1; do echo "$file share/man/man1/${file##*/}"; done
    echo "tools/package/completion.bash share/bash-completion/completions/seecube"
    if [[ $("$build/seecube" --version) != *"no window"* ]]; then
        echo "tools/package/seecube.desktop share/applications/seecube.desktop"
        echo "tools/package/seecube.svg share/icons/hicolor/scalable/apps/seecube.svg"
    fi
}

# Removes what the manifest lists, so files that the user added are kept.
remove_files() {
    local file folder
    while read -r file; do rm -f "${root:?}/$file"; done <"$root/$manifest"
    rm "$root/$manifest"
    for folder in "$root"/{lib,share,share/doc}/seecube; do
        if [[ -d $folder ]]; then find "$folder" -type d -empty -delete; fi
    done
}

copy_files() {
    local files source destination mode
    files=$(list_files | sort)
    umask 022
    mkdir -p "$root/${manifest%/*}"
    while read -r source destination; do
        if [[ -x $source && $source != *.so ]]; then mode=755; else mode=644; fi
        echo "$destination" >>"$root/$manifest"
        install -D -m "$mode" "$source" "$root/$destination"
    done <<<"$files"
}

if [[ -f $root/$manifest ]]; then
    remove_files
elif [[ $action == uninstall ]]; then
    echo "Seecube is not installed under $root" >&2
    exit 1
fi
if [[ $action == install ]]; then
    copy_files
    echo "Installed Seecube under $root"
fi
