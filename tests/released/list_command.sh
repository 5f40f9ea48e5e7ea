#!/usr/bin/env bash
# Prints the subcommands, arguments, flags and choices that a command's help offers, one a line.
# usage: list_command.sh IFMAP
set -euo pipefail
export LC_ALL=C
ifmap=$1

# options [SUBCOMMAND]. The names of values, such as SECONDS, are only help, and are left out.
options() {
  "$ifmap" "$@" --help | awk -v command="ifmap${1:+ $1}" '
    /^[^ ]/ { in_positionals = $0 == "Positionals:" }
    in_positionals && /^  [^ ]/ { print command, "argument", ++position ($2 == "..." ? " repeatable" : "") }
    /^  -/ {
      split(substr($0, 3), columns, "  ")
      split(columns[1], words, " ")
      takes = words[2] ~ /\|/ ? words[2] : words[2] ~ /^(Needs:|Excludes:|)$/ ? "(switch)" : "VALUE"
      if (words[3] == "...") takes = takes " repeatable"
      split(words[1], names, ",")
      split(takes, choices, "|")
      for (name in names) for (choice in choices) print command, names[name], choices[choice]
    }'
}

{
  options
  "$ifmap" --help | sed -nE '/^Subcommands:/,/^$/s/^  ([^ ]+).*/\1/p' | while read -r subcommand; do
    options "$subcommand"
  done
} | sort
