#!/bin/sh
# Packs FOLDER/root as a Debian package beside FOLDER.
# usage: deb.sh FOLDER VERSION MAINTAINER
set -eu
umask 022

command -v dpkg-shlibdeps >/dev/null || { echo "make deb needs the package dpkg-dev." >&2; exit 1; }
folder=$1 version=$2 maintainer=$3
architecture=$(dpkg --print-architecture)
package=polya_${version}_$architecture.deb
cd "$folder"

mkdir -p debian root/DEBIAN
touch debian/control # dpkg-shlibdeps insists on one
needed=$(find root/usr/bin root/usr/lib -type f \( -name polya -o -name '*.so' \) ! -path '*/on-demand/*')
optional=$(find root/usr/lib -type f -path '*/on-demand/*.so')
strip --strip-unneeded $needed $optional
gzip -9n root/usr/share/man/man1/polya.1

# The library takes Lua's symbols from the program that loads it, which draws warnings.
fields=$(dpkg-shlibdeps -O --warnings=0 -Sroot -xpolya -dDepends $needed -dSuggests $optional \
    2>shlibdeps.log) || { cat shlibdeps.log >&2; exit 1; }
field() { printf '%s\n' "$fields" | sed -n "s/^shlibs:$1=//p"; }
suggested=$(field Suggests)
# Any OpenBLAS would satisfy the linker, but the OpenMP one hangs after fork.
required=$(field Depends | sed -E 's/libopenblas0([ ,]|$)/libopenblas0-pthread\1/')

cat >root/DEBIAN/control <<END
Package: polya
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk root/usr | cut -f1)
Depends: $required
Recommends: gnuplot-nox | gnuplot
Suggests: lua5.4, make, pkg-config${suggested:+, $suggested}
Section: math
Priority: optional
Description: Lua interpreter for Bayesian nonparametrics
 Compares priors, and measures from how many observations on the choice
 between them stops mattering. Includes the headers for writing plugins.
END
(cd root && find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build root "../$package" >/dev/null
echo "Wrote $(dirname "$folder")/$package"
