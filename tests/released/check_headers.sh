#!/usr/bin/env bash
# Fails unless the sources in api/, of this release and the earlier ones, include each of its headers and no other.
# usage: check_headers.sh RELEASE
set -euo pipefail
export LC_ALL=C
cd "$1/.."
release=$(basename "$1")
printf '%s\n' [0-9]* | sort -V | sed "/^$release$/q" | while read -r each; do cat "$each"/api/*.cpp; done |
  sed -nE 's/^#include "(.*)".*/\1/p' | grep -v '^tests/released/' | sort -u |
  diff -u --label released --label included <(sort "$release/headers.txt") -
