#!/usr/bin/env bash
# Checks that the build's rule on includes refuses what it should, in small trees of its own.
# usage: layers.sh LAYERS_CMAKE
set -euo pipefail
rules=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# usage: expect allowed|refused FILE HEADER
expect() {
  local root result=allowed
  root=$(mktemp -d -p "$scratch")
  install -D /dev/null "$root/${3#../../}"
  install -D /dev/null "$root/$2"
  echo "#include \"$3\"" >"$root/$2"
  cmake -DROOT="$root" -P "$rules" 2>/dev/null || result=refused
  [[ $result == "$1" ]] || { echo "$2 including $3 is $result" >&2 && exit 1; }
}

expect allowed ifmap/client/a.cpp ifmap/sync/b.hpp
expect allowed ifmap/formats/a.cpp db/internal/b.hpp
expect allowed db/src/a.cpp base/b.hpp
expect refused ifmap/session/a.cpp ifmap/sync/b.hpp
expect refused ifmap/sync/a.cpp base/http/b.hpp
expect refused ifmap/formats/a.cpp db/src/b.hpp
expect refused db/reconcile/src/a.cpp db/src/b.hpp
expect refused db/internal/a.hpp db/src/b.hpp
expect refused db/include/ifmap/db/a.hpp base/b.hpp
expect refused ifmap/session/a.cpp ../../ifmap/sync/b.hpp
expect refused ifmap/unlisted/a.cpp base/b.hpp
