#!/usr/bin/env bash
# Fails unless the sources in RELEASE/api include each header of that release, and no other of the project.
# usage: check_headers.sh RELEASE
set -euo pipefail
export LC_ALL=C
cd "$1"
diff -u --label released --label included <(sort headers.txt) \
  <(sed -nE 's/^#include "(.*)".*/\1/p' api/*.cpp | grep -v '^tests/released/' | sort -u)
