# shellcheck shell=bash
# For docs/digest.md, whose commands are run in docs/examples.
cp "$DOCS"/examples/digest* .
