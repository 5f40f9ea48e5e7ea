#!/usr/bin/env bash
# Runs clang-tidy on each source file that standard input names, and compiles each header alone. The builds
# cannot show a missing #include, because they compile the files of a directory together.
#
# A file that has passed is not checked again until it, a header of ours that it includes, or a setting has
# changed. All checkouts share that memory.
# usage: check_files.sh BUILD_DIRECTORY < FILES
set -euo pipefail
export build=$1
export passed=${XDG_CACHE_HOME:-$HOME/.cache}/ifmap-client/lint
mkdir -p "$passed"
find "$passed" -type f -mtime +30 -delete

flags="-std=c++20 -DIFMAP_NO_MACRO -DTHREADED -I. $(find . -path ./build -prune -o -name node_modules -prune -o \
  -type d -name include -printf '-I%p\n' | sort | xargs)"
settings=$({ clang-tidy-22 --version | grep version && c++ --version &&
  cat "$0" .clang-tidy tests/.clang-tidy cmake/targets.cmake CMakePresets.json; } | sha256sum)
export flags settings

# shellcheck disable=SC2086 # The flags are several words.
check() {
  local file=$1 stamp
  if [[ $file == *.hpp ]] && is_included_first "$file"; then return; fi
  # Without the system's headers, listing ours takes milliseconds.
  stamp=$passed/$({ echo "$settings" && c++ $flags -nostdinc -MM -MG -MT '' -x c++ "$file" | tr -s ' \\:' '\n' |
    while read -r each; do [[ ! -f $each ]] || echo "$each"; done | xargs sha256sum; } | sha256sum | cut -c1-64)
  if [[ -e $stamp ]]; then
    :
  elif [[ $file == *.cpp ]]; then
    clang-tidy-22 -p "$build" --quiet "$file"
  else
    c++ $flags -fsyntax-only -include "$file" -x c++ /dev/null
  fi
  touch "$stamp"
}

# Then clang-tidy compiles it alone, with its source file.
is_included_first() { [[ $(grep -sm 1 '^#include' "${1%.hpp}.cpp") == "#include \"${1#./}\"" ]]; }

export -f check is_included_first
# shellcheck disable=SC2016 # For the inner shell.
xargs -n 1 -P "$(nproc)" bash -euo pipefail -c 'check "$1"' -
