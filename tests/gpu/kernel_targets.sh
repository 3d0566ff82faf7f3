#!/usr/bin/env bash
# kernel_targets.sh NVCC SOURCE_DIR: without a GPU, reads from the PTX that a Hopper kernel's marker
# tells sm_90 from sm_90a, and that HOPPER_BOUNDED_WAITS changes how a barrier waits, and NDEBUG not.
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cat >"$folder/kernel.cu" <<'SOURCE'
#include "kernels/hopper/mbarrier.cuh"
#include "kernels/hopper/requirements.cuh"
__global__ void wait() { hopper::dynamic_shared<hopper::mbarrier>().wait(0); }
template void hopper::require_sm_90a<void>();
SOURCE
compile=("$1" -std=c++20 --extended-lambda --expt-relaxed-constexpr -I "$2" -I "$2/include" --ptx
  "$folder/kernel.cu")
"${compile[@]}" -arch=compute_90 -o "$folder/plain.ptx"
"${compile[@]}" -arch=compute_90a -o "$folder/debug.ptx"
"${compile[@]}" -arch=compute_90a -DNDEBUG -o "$folder/release.ptx"
"${compile[@]}" -arch=compute_90a -DHOPPER_BOUNDED_WAITS -o "$folder/bounded.ptx"

grep '\.maxntid 32\b' "$folder/plain.ptx"
grep '\.maxntid 64\b' "$folder/release.ptx"
grep 'mbarrier.try_wait' "$folder/release.ptx"
grep 'trap;' "$folder/bounded.ptx"
diff "$folder/debug.ptx" "$folder/release.ptx"
