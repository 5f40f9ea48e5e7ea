#!/usr/bin/env bash
# Checks the Debian packages, without installing them.
# usage: debian.sh DIRECTORY_OF_THE_PACKAGES
set -euo pipefail
export LC_ALL=C.UTF-8
here=$(realpath "$(dirname "$0")")
commands=$(realpath "$1"/ifmap-client_*.deb)
development=$(realpath "$1"/libifmap-client-dev_*.deb)
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
dpkg-deb --extract "$commands" "$root"

echo "== The commands need no development package, and the libraries have a directory for their architecture"
if dpkg-deb --field "$commands" Depends | grep -e -dev; then exit 1; fi
[[ ! -e $root/usr/include && ! -e $root/usr/lib/$(dpkg-architecture -q DEB_HOST_MULTIARCH) ]]
dpkg-deb --contents "$development" | grep "usr/lib/$(dpkg-architecture -q DEB_HOST_MULTIARCH)/cmake/ifmap-client/$"

echo "== lintian finds nothing, but that the project has no licence and no address"
lintian --allow-root --pedantic --display-info --fail-on error,warning,info,pedantic \
  --suppress-tags no-copyright-file,malformed-contact,bogus-mail-host-in-debian-changelog "$commands" "$development"

echo "== systemd accepts the units, and rates them as well confined"
cp -rn /lib/systemd/system "$root/lib/systemd"
install -D /bin/kill "$root/bin/kill"
for unit in ifmap-relay ifmap-watch l2gw-agent@example; do
  # It only warns of a setting that it does not know.
  findings=$(MANPATH=$root/usr/share/man systemd-analyze verify --root "$root" --recursive-errors=no "$unit.service" 2>&1)
  [[ -z $findings ]] || { echo "$findings" >&2 && exit 1; }
  systemd-analyze security --root "$root" --offline=true --threshold=20 "$unit.service" | tail -n 1
done

echo "== The services' options, the man pages and the completions"
ROOT=$root bash "$here/../command/transcript.sh" "$root/usr/bin" "$here/debian.md"
