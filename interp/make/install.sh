#!/bin/sh
# Copies the build into a prefix, and lists what it made there so that exactly that can be removed.
# usage: install.sh install|copy PREFIX BUILD FILE...    copy keeps no list: it is for packages
#        install.sh uninstall PREFIX
set -eu
umask 022

action=$1 prefix=$2
list=share/polya/installed-files
made=

make_folder() {
    [ ! -d "$prefix/$1" ] || return 0
    make_folder "$(dirname "$1")"
    mkdir "$prefix/$1"
    made="$1/
$made"
}

copy_file() {
    make_folder "${1%/*}"
    if [ -L "$build/$1" ]; then
        ln -sfn "$(readlink "$build/$1")" "$prefix/$1"
    elif [ "${1%%/*}" = bin ]; then
        install -m 755 "$build/$1" "$prefix/$1"
    else
        install -m 644 "$build/$1" "$prefix/$1"
    fi
    made="$1
$made"
}

copy() {
    build=$1
    shift
    mkdir -p "$prefix"
    for file; do copy_file "$file"; done
}

# The list has the newest first, so a folder follows its contents. One that holds others' files stays.
remove() {
    paths=$(cat "$prefix/$list")
    rm "$prefix/$list"
    for path in $paths; do
        case $path in
        */) [ ! -d "$prefix/$path" ] || rmdir --ignore-fail-on-non-empty "$prefix/$path" ;;
        *) rm -f "$prefix/$path" ;;
        esac
        [ ! -d "$prefix/$path" ] || made="$made$path
"
    done
}

shift 2
case $action in
copy) copy "$@" ;;
install)
    [ ! -f "$prefix/$list" ] || remove # an older version's plugins must not linger
    mkdir -p "$prefix"
    make_folder "${list%/*}"
    trap 'printf %s "$made" >"$prefix/$list"' EXIT
    copy "$@"
    echo "Installed $prefix/bin/polya"
    ;;
uninstall)
    [ -f "$prefix/$list" ] || { echo "'make install' has put nothing in $prefix." >&2; exit 1; }
    remove
    echo "Removed polya from $prefix"
    ;;
esac
