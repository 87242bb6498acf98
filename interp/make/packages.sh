#!/bin/sh
# The Debian packages that polya needs, and how to tell that each is there.
# usage: packages.sh missing build|test    names those that are not
#        packages.sh install               installs all that are not
#        packages.sh compiler              fails unless $CC is new enough
set -eu

has_program() { command -v "$1"; }
has_module() { pkg-config --exists "$1"; }
# Some libraries have no .pc file.
has_header() { [ -e "/usr/include/$1" ] || [ -e "/usr/local/include/$1" ]; }

# need PACKAGE KIND NAME
need() { "has_$2" "$3" >/dev/null 2>&1 || echo "$1"; }

missing_build() {
    need libc6-dev header stdlib.h
    need pkg-config program pkg-config
    need liblua5.4-dev module lua5.4
    need libreadline-dev module readline
    need libgsl-dev module gsl
    need r-mathlib module libRmath
    need libopenblas-pthread-dev module openblas
    need liblapacke-dev module lapacke
    need libnlopt-dev module nlopt
    need libjansson-dev module jansson
    need libcsv-dev header csv.h
    need libunistring-dev header uninorm.h
}

missing_test() {
    need libcriterion-dev module criterion
    need lua5.4 program lua5.4
    need gnuplot-nox program gnuplot
}

install() {
    [ $# -gt 0 ] || return 0
    has_program apt-get >/dev/null || { echo "Install the equivalents of: $*" >&2; exit 1; }
    if [ "$(id -u)" = 0 ]; then as_root=; else as_root=sudo; fi
    $as_root apt-get update
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
}

# Debian 12 has no package for it. Clang serves for fuzzing.
check_compiler() {
    printf '#if __GNUC__ < 16 && __clang_major__ < 22\n#error\n#endif\n' | ${CC:-cc} -E - >/dev/null 2>&1 && return
    echo "polya needs GCC 16 or later, and '${CC:-cc}' is not that. See docs/installing.md." >&2
    exit 1
}

case $1 in
compiler) check_compiler ;;
missing) "missing_$2" ;;
install) install $(missing_build) $(missing_test) ;;
esac
