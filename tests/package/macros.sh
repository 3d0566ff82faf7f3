#!/usr/bin/env bash
# macros.sh CXX: which macros tools/cmake/outside_macros.awk finds for each family of a study.
set -euo pipefail
finder=$(cd "$(dirname "$0")/../.." && pwd)/tools/cmake/outside_macros.awk
compiler=$1 flags=()
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/my project/"{kernels,study_families}
cd "$work/my project"

lines() { printf '%s\n' "${@:2}" >"$1"; }
family() { lines "kernels/$1.cuh" '#pragma once' "${@:2}" "constexpr about about{\"$1\"};"; }

# expect WANTED LINE...: of a study that has these lines.
expect() {
  local found
  lines study.cu "${@:2}"
  found=$("$compiler" "${flags[@]}" -I "$PWD" -E -dD -dI -x c++ "$PWD/study.cu" |
    awk -v flagged="OTHER BLOCK" -f "$finder" <(find "$PWD" -type f ! -name library.h) <(find "$PWD" -type f) - 2>&1 || echo refused)
  found=$(sed -e "s|$PWD/||g" -e 's|macro kernels/||' -e 's|\.cuh\t| |' <<<"$found" | paste -sd ';')
  # shellcheck disable=SC2053 # It is a pattern.
  [[ $found == $1 ]] || { echo "For ${*:2}, wanted \"$1\" and found \"$found\"" && exit 1; }
}

lines kernels/common.cuh '#pragma once' '#define WARP 32' 'int fast = FAST;'
lines config.h '#ifndef CONFIG_H' '#define CONFIG_H' '#define SIDE 4' '#define BLOCK (SIDE * SIDE)' '#endif'
family a '#include "common.cuh"' '#ifndef BLOCK' '#define BLOCK 128' '#endif' 'int a = WARP; // NOTE'
family b '#include "../kernels/common.cuh"' '#ifndef BLOCK' '#define BLOCK 256' '#endif' 'int b = WARP;'
family c '#include <config.h>' 'int c = BLOCK;'
a='#include "kernels/a.cuh"' b='#include "kernels/b.cuh"' c='#include "kernels/c.cuh"'

expect '' "$a"
expect '' '#define UNUSED 1' '#define NOTE 1' "$a" '#define FAST 1'
expect '' '#define FAST 1' '#undef FAST' "$a"
expect '' '#include "config.h"' "$c"
expect 'a #undef FAST;a #define FAST 1' '#define FAST 1' "$a" '#undef FAST'
expect 'a #undef BLOCK;a #define BLOCK (SIDE \* SIDE);a #undef SIDE;a #define SIDE 4' '#include "config.h"' "$a"

# One family's macro reaches the next, as in the study, but not the other way. A flag reaches all.
expect 'a #undef BLOCK;b #undef BLOCK;b #define BLOCK 128' "$a" "$b"
expect 'a #undef BLOCK;b #undef BLOCK' "$a" '#undef BLOCK' "$b"
expect '*b #define FAST 1*' '#define FAST 1' "$a" "$b"
flags=(-DBLOCK=64 -DFAST=1)
expect 'a #undef BLOCK;a #define BLOCK 64;b #undef BLOCK;b #define BLOCK 64' "$a" "$b"
flags=()

# A library's macros are its own affair, whatever else may define them.
lines library.h '#pragma once' '#define BLOCK 1' '#if 0' '#define FAST 1' '#endif'
expect '' '#include "library.h"' "$a" "$b"
family d '#include "library.h"'
expect '' "$a" '#undef BLOCK' '#include "kernels/d.cuh"'

# Those under FAMILIES are compiled alone.
lines study_families/prelude.cuh "#include \"$PWD/kernels/a.cuh\"" "#include \"$PWD/kernels/b.cuh\""
flags=(-include "$PWD/study_families/prelude.cuh")
expect 'a #undef BLOCK;b #undef BLOCK' "$a" "$b"
expect 'error: study.cu defines FAST for kernels/a.cuh, which is listed under FAMILIES*refused' '#define FAST 1' "$a"
flags+=(-DBLOCK=64)
expect 'a #undef BLOCK;a #define BLOCK 64;b #undef BLOCK;b #define BLOCK 64' "$a" "$b"
