#!/usr/bin/env bash
# t1.sh TOURNEY FILE_STUDY [NVCC]: compiles the manual's plain kernel, from its T1 file and as a
# family. Given nvcc, it also runs both on the GPU.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
tourney=$(realpath "$1") study=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$root"/studies/examples/smooth.{cu,json} .
export TOURNEY_CACHE_DIR=$work/cache

says() {
  local said
  said=$("${@:2}" 2>&1) || true
  [[ $said == *"$1"* ]] || { echo "${*:2} should say \"$1\", and said: $said" && exit 1; }
}

says '"configs": 136' "$tourney" space smooth.json --json
says '2 variants compiled' "$tourney" compile smooth.json --variants 2 --arch sm_90
says '2 were cached' "$tourney" compile smooth.json --variants 2 --arch sm_90 --reference-kernel smooth_plainly
says '2 variants compiled' "$study" compile smooth --variants 2
[[ -n ${3:-} ]] || exit 0

says '-Dunrolled=1' "$tourney" tune smooth.json --attempts 30
says '20 of 20 configs passed' "$tourney" check smooth.json --configs 20 --reference-kernel smooth_plainly
"$tourney" dump smooth.json --out dump >/dev/null
says '5 of 5 configs passed' "$tourney" check smooth.json --configs 5 --input in=dump/in.npy --expect out=dump/out.npy
says 'wrong' "$tourney" check smooth.json --configs 1 --input in=dump/out.npy --expect out=dump/out.npy

# The default, and the quarter of the space that is like it, now skip work.
sed -i 's/if (row >= rows) return;/if (row >= rows - (items == 1)) return;/' smooth.cu
says 'another result than the default' "$tourney" tune smooth.json --attempts 12
says 'the default fails' "$tourney" tune smooth.json --attempts 12 --reference-kernel smooth_plainly
sed -i 's/"int32"/"int64"/' smooth.json
says 'parameter 3 of the kernel has 4 bytes' "$tourney" check smooth.json --unchecked

says '-Dunrolled=' "$study" tune --attempts 12
"$study" dump smooth-1x999 --out . >/dev/null
says '24 of 24 configs passed' "$study" check --workloads stored-1x999
says 'in.npy holds 1 x 999 values' "$study" check --workloads stored-1x998
says 'list in.npy' "$study" check --workloads stored-3x333
says 'Wrote' "$study" export --workloads smooth --out tuned_smooth.cuh
"$3" -std=c++20 --extended-lambda --expt-relaxed-constexpr -arch=native -I. -I"$root/include" \
  -I"$root/studies/examples" "$root/tests/programs/use_smooth.cu" -o use_smooth
./use_smooth
