# shellcheck shell=bash disable=SC2034,SC2086,SC2153,SC2154
# The night that docs/runbook.md describes: two servers that differ a little, and a node that holds back a mass delete.
export IFMAP_PASSWORD=secret
echo open-sesame >token

serve one --generate 300 --database prod --generation 7
ifmap dump $one --user reader --format xml | sed -e 's|>64512<|>65000<|; /net-2.*network-id/d' >edited.xml
serve two edited.xml --generation 6
serve three --generate 300 --database prod --generation 7
read -r _ CFG1 _ pin1 <<<"$one"
read -r _ CFG2 _ pin2 <<<"$two"
read -r _ CFG3 _ <<<"$three"
LOGIN="--user reader --pin $pin1 --pin $pin2"

serve four
read -r _ CFG4 _ pin4 <<<"$four"
PUBLISHER="--user publisher --pin $pin4"
ifmap publish edited.xml $four --user publisher --generation 9 --log-level error
rm -r "$XDG_STATE_HOME" # As if that publisher ran on another host.

follow NODE $three --user control-node --release-token-file token
await is_in synced "$NODE"
tell three restart 60
tell three mark
await is_in held "$NODE"
