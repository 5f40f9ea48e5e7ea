#!/usr/bin/env bash
# Makes the Debian packages of what the preset "package" has built.
# usage: build.sh BUILD_DIRECTORY OUTPUT_DIRECTORY
set -euo pipefail
packaging=$(realpath "$(dirname "$0")")
IFMAP_BUILD=$(realpath "$1")
export IFMAP_BUILD
mkdir -p "$2"
output=$(realpath "$2")
read -r _ version < <("$IFMAP_BUILD/bin/ifmap" --version)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$packaging" "$scratch/source"
cd "$scratch/source"
cat >debian/changelog <<END
ifmap-client ($version) bookworm; urgency=medium

  * CHANGELOG.md lists what is new.

 -- $(sed -n 's/^Maintainer: //p' debian/control) <>  $(date -R -d "@${SOURCE_DATE_EPOCH:-$EPOCHSECONDS}")
END
dpkg-buildpackage --build=binary --no-sign >../log 2>&1 || { cat ../log >&2 && exit 1; }

rm -f "$output"/ifmap-client_*.deb "$output"/libifmap-client-dev_*.deb
mv ../*.deb "$output"
ls "$output"/*.deb
