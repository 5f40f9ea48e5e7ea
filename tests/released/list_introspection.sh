#!/usr/bin/env bash
# Prints the routes of a watcher that holds a commit back, with their parameters, fields and metrics, one a line.
# That state gives a value to nearly every field and a sample to every metric.
# usage: list_introspection.sh IFMAP
set -euo pipefail
ifmap=$(realpath "$1")
export IFMAP_PASSWORD=any LC_ALL=C

scratch=$(mktemp -d)
trap 'jobs -pr | xargs -r kill 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
mkfifo commands answers events log
exec 3<>commands 4<>answers 5<>events 6<>log

# await TEXT: reads up to a line that holds it, and leaves that in $line.
await() {
  while read -r -t 60 line; do [[ $line != *"$1"* ]] || return 0; done
  echo "never saw $1" >&2
  return 1
}

start_held_watcher() {
  "$ifmap" mock --generate 400 --database prod --generation 7 <&3 >&4 &
  read -r -t 60 -a server <&4
  echo secret >token
  "$ifmap" watch "${server[@]}" --user reader --type config-root --introspect 127.0.0.1:0 \
    --release-token-file token >&5 2>&6 &
  await 'introspection at ' <&6
  url=${line##* }
  await '"state":"synced"' <&5
  printf 'restart 50\nmark\n' >&3
  await '"state":"held"' <&5
}

# request TARGET [CURL_OPTION...]: puts the body into ./body, and prints the status.
request() { curl -q -sS --noproxy '*' --max-time 60 -o body -w '%{http_code}' "${@:2}" "$url$1"; }

# route METHOD TARGET [CURL_OPTION...]: leaves its name in $route.
route() {
  route="$1 ${2%%\?*}"
  echo "$route answers $(request "$2" -X "$1" "${@:3}")"
}

# fields [MAP]: those of the last body, each with its type unless it is null. The keys of MAP are data.
fields() {
  jq -r --arg route "$route" "del((${1:-empty})[]?)"' | paths as $path | (getpath($path) | type) as $type
    | ($path | map(if type == "number" then "[]" else "." + . end) | add) as $field
    | [$route, $field, ($type | select(. != "null"))] | join(" ")' body
}

# parameters TARGET NAME=VALUE...: one that is not known would be ignored, so each must change the reply.
parameters() {
  request "$1" >/dev/null
  mv body plain
  for each in "${@:2}"; do
    request "$1&$each" >/dev/null
    cmp -s plain body || echo "$route takes ${each%%=*}"
  done
}

metrics() {
  sed -nE -e 's/^# TYPE /metric /p' -e 's/^ifmap_state\{(state="[a-z]+").*/metric ifmap_state label \1/p' body
  awk -F '[{,]' '/^[a-z]/ { for (i = 2; i <= NF; i++) if (sub(/=.*/, "", $i)) print "metric", $1, "label", $i }' body
}

list() {
  local domain='type=domain&name=default-domain'
  # First, because the client's own thread answers it: after that, the status is as new as the last event.
  route GET "/deletes?limit=1&server=${server[1]}" && fields
  parameters '/deletes?' server=https://127.0.0.1:0 type=none limit=1 after=1
  route GET "/deletes/objects?limit=1&$domain" && fields .types
  parameters '/deletes/objects?' server=https://127.0.0.1:0 type=none name=none search=none limit=1 after=z
  route GET /changes && fields
  parameters '/changes?' search=none seconds=0 after=0
  route GET /graph/subgraphs && fields
  route GET /
  route GET /healthz
  route GET /readyz
  route GET /metrics && metrics
  route GET /graph/types && fields '.nodes, .links'
  route GET '/graph/nodes?limit=1' && fields
  parameters '/graph/nodes?' type=domain search=domain limit=1 after=z
  route GET "/graph/node?$domain" && fields '.properties, .links'
  route GET "/graph/links?$domain&limit=1" && fields '.links[].data'
  parameters "/graph/links?$domain" link_type=none limit=1 after=z
  route GET /status && fields '.sessions[].deletes_by_type'
  jq '.sessions[0] | {server, deletes: .pending.deleted, hold}' body >release
  route POST /release -H 'Authorization: Bearer secret' --data-binary @release && fields
  route="an error" && request /graph/node >/dev/null && fields
}

start_held_watcher
list | sort -u
