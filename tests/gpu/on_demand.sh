#!/usr/bin/env bash
# on_demand.sh STUDY [gpu]: compiles variants of programs/many_variants.cu with the real nvcc, and
# on a GPU runs them.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export TOURNEY_CACHE_DIR=$work/cache

says() {
  local said
  said=$("${@:2}" 2>&1) || true
  [[ $said == *"$1"* ]] || { echo "${*:2} should say \"$1\", and said: $said" && exit 1; }
}

says '3 variants compiled, 0 were cached' "$1" compile numbered --variants 3 --arch sm_90a --compilers 1
says '0 variants compiled, 3 were cached' "$1" compile numbered --variants 3 --arch sm_90
says 'TOURNEY_SOURCE_DIR' env "TOURNEY_SOURCE_DIR=$work" "$1" compile numbered --variants 1
[[ ${2:-} == gpu ]] || exit 0

says '"stride":"quick"' "$1" tune --attempts 12 --store "$work/store"
says 'Wrote' "$1" export --store "$work/store" --out "$work/tuned.cuh"
says 'shares_state' cat "$work/tuned.cuh"
says 'this variant does not compile' "$1" dump numbered --config '{"number": 1000}' --out "$work/dump"
says 'launching the kernel' "$1" dump numbered --config '{"number": 2000}' --out "$work/dump"
