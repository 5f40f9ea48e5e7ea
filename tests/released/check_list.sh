#!/usr/bin/env bash
# Fails unless COMMAND still prints each line of LIST. It may print more lines, and more words on a line.
# usage: check_list.sh LIST COMMAND...
set -euo pipefail
export LC_ALL=C
released=$(sort -u "$1")
[[ -n $released ]] || { echo "$1 is empty" >&2 && exit 2; }

# Each line, and each run of words that it begins with.
today=$("${@:2}" | awk '{ line = $1; print line; for (i = 2; i <= NF; i++) print line = line " " $i }' | sort -u)
gone=$(comm -23 <(echo "$released") <(echo "$today"))
if [[ -n $gone ]]; then
  printf 'In %s, and gone:\n%s\n' "$1" "$gone" >&2
  exit 1
fi
