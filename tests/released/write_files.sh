#!/usr/bin/env bash
# Has a release's command store the graph of INPUT in each way that users can.
# usage: write_files.sh IFMAP INPUT DIRECTORY
set -euo pipefail
ifmap=$(realpath "$1")
input=$(realpath "$2")
files=$(realpath "$3")
if [[ -e $files/dump.xml ]]; then
  echo "$files has been written already" >&2
  exit 2
fi
export IFMAP_PASSWORD=any

scratch=$(mktemp -d)
trap 'jobs -pr | xargs -r kill; wait; rm -rf "$scratch"' EXIT
export RUNTIME_DIRECTORY=$scratch
cd "$scratch"
mkfifo commands ready events

# serve OPTION...: starts a mock, and puts the options that reach it into $server.
serve() {
  "$ifmap" mock "$input" "$@" <>commands 1<>ready &
  read -r -t 60 -a server <>ready
  server+=(--user reader)
}

# save_cache NAME OPTION...: a watcher saves at the latest when it is stopped.
save_cache() {
  "$ifmap" watch "${server[@]}" --cache "$@" 1<>events &
  timeout 60 grep -q '"state":"synced"' <>events
  kill $!
  wait $!
  install -m 644 "$1" "$files"
}

serve --database 'prod "east" <é>' --generation 18446744073709551557
for format in xml json ndjson; do
  "$ifmap" dump "${server[@]}" --require-complete --format $format >"$files/dump.$format"
done
save_cache marked.cache

serve --no-marker
save_cache unmarked.cache --end-of-rib quiet --quiet-period 0.1
