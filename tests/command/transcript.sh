#!/usr/bin/env bash
# Runs the ```console blocks of a Markdown file in one shell, and fails unless they print what the file shows.
# A failing command adds a line such as [2]. Ports, fingerprints and times may differ, also as generations.
# For NAME.md, NAME.setup.sh in this directory is run first, if there is one.
# With --only-statuses, the commands may print anything, but must succeed and fail as the file shows.
# usage: transcript.sh DIRECTORY_OF_IFMAP FILE [--only-statuses]
set -u
export PATH="$1:$PATH" LC_ALL=C
document=$(realpath "$2")
DOCS=$(realpath "$(dirname "$0")/../../docs")
export DOCS
# shellcheck source=tests/command/helpers.sh
source "$(dirname "$0")/helpers.sh"
setup=$(realpath "$(dirname "$0")")/$(basename "$document" .md).setup.sh

scratch=$(mktemp -d)
# A stand-in for /run, so that no other daemon is found. TMPDIR may be too long for a socket's path.
IFMAP_RUNDIR=$(realpath "$(mktemp -d -p /tmp)")
export IFMAP_RUNDIR XDG_RUNTIME_DIR=$IFMAP_RUNDIR/user/1000
(umask 077 && mkdir -p "$XDG_RUNTIME_DIR") || exit
trap 'jobs -pr | xargs -r kill 2>/dev/null; wait; rm -rf "$scratch" "$IFMAP_RUNDIR"' EXIT
mkdir "$scratch/home" && cd "$scratch/home" || exit
export XDG_STATE_HOME=$scratch/state
unset STATE_DIRECTORY RUNTIME_DIRECTORY

# shellcheck source=/dev/null
[[ ! -f $setup ]] || source "$setup" || exit

# shellcheck disable=SC2016 # The backticks are Markdown's.
sed -n '/^```console$/,/^```$/{/^```/d;p}' "$document" >../expected
mapfile -t transcript_commands < <(sed -n 's/^\$ //p' ../expected)
((${#transcript_commands[@]} > 0)) || exit 1

for transcript_command in "${transcript_commands[@]}"; do
  echo "\$ $transcript_command"
  eval "$transcript_command" 2>&1 || echo "[$?]"
done >../actual </dev/null

if [[ ${3:-} == --only-statuses ]]; then sed -Ei '/^(\$ .*|\[[0-9]+\])$/!d' ../expected ../actual; fi

normalise() {
  sed -E -e 's/(127\.0\.0\.1|localhost):[0-9]{4,5}/\1:PORT/g; s/[0-9a-f]{64}/SHA256/g; s/generation [0-9]{13}/generation TIME/' \
    -e "s|$IFMAP_RUNDIR|/run|g" \
    -e 's/[0-9-]{10}T[0-9:.]{12}Z/TIME/g; s/(State: .* for|Kept: .* for|be current|ends in|happen in|answered|asked) [0-9]+ (s|min)/\1 A WHILE/' "$1"
}
diff -u --label "$2" --label actual <(normalise ../expected) <(normalise ../actual)
