#!/usr/bin/env bash
# includes.sh FOLDER...: the library has just these folders, and each includes only those before it.
set -euo pipefail
cd "$(dirname "$0")/../include/tourney"

diff <(printf '%s\n' "$@" | sort) <(find . -mindepth 1 -maxdepth 1 -type d -printf '%f\n' | sort)
allowed='version\.hpp'
status=0
for folder; do
  allowed+="|$folder/"
  if grep -rnE '^\s*#\s*include\s*("|<tourney/)' "$folder" |
    grep -vE "include [\"<]tourney/($allowed)[^.]*(\.[a-z]+)?[\">]"; then
    echo "^ $folder/ may include only the folders before it in: $*"
    status=1
  fi
done
exit "$status"
