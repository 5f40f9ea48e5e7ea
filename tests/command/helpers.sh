# shellcheck shell=bash
# For the transcripts in this directory. Those in docs/ use nothing but the shell.

# await COMMAND...: waits for it to succeed. It prints a failure, which a later command on the line would hide.
await() {
  local deadline=$((SECONDS + 60))
  until "$@" 2>/dev/null; do
    ((SECONDS < deadline)) || { echo "never succeeded: $*" >&2 && return 1; }
    sleep 0.02
  done
}

# serve NAME OPTION...: starts a mock, and puts the options that reach it into $NAME.
serve() {
  local name=$1
  shift
  mkfifo "$name.in"
  ifmap mock "$@" <>"$name.in" >"$name.out" &
  await test -s "$name.out" && read -r "${name?}" <"$name.out"
}

has_more_lines() { (($(wc -l <"$1") > $2)); }

# tell NAME COMMAND...: gives that mock a command, and prints its answer unless that is "ok".
tell() {
  local lines
  lines=$(wc -l <"$1.out")
  echo "${*:2}" >"$1.in"
  await has_more_lines "$1.out" "$lines" && tail -n 1 "$1.out" | sed /^ok$/d
}

# follow NAME OPTION...: starts a watcher with introspection, and puts that address into $NAME.
follow() {
  local name=$1
  shift
  ifmap watch --introspect 127.0.0.1:0 "$@" >"$name.out" 2>"$name.log" &
  await grep -q 'introspection at' "$name.log" && read -r _ _ _ "${name?}" <"$name.log"
}

# is_in STATE ADDRESS
is_in() { [[ $(ifmap status "$2" --format json) == '{"state":"'$1'"'* ]]; }

# missing_metrics ADDRESS: prints the metrics that the example alerts of any release name, and that this client
# does not serve.
missing_metrics() {
  comm -23 <(grep -ho 'ifmap_[a-z_]*' "$DOCS/examples/alerts.yml" "$DOCS"/../tests/released/*/alerts.yml | sort -u) \
    <(curl -s "$1/metrics" | grep -o '^ifmap_[a-z_]*' | sort -u) | xargs
}
