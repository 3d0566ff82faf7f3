#!/usr/bin/env bash
# tutorial.sh FIRST_STUDY NVCC: docs/tutorial.md, from tuning to programs in C++ and C.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
study=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$study" tune transpose-512x512 transpose-4096x4096 transpose-64x100000
"$study" export --max-variants 2 --c
cp "$root"/studies/examples/{transpose.cuh,use_tuned.cu} .
nvcc=("$2" -std=c++20 -arch=native --extended-lambda --expt-relaxed-constexpr -I "$root/include")
"${nvcc[@]}" use_tuned.cu -o use_tuned
# The tuned shapes, their neighbours, both sides of where the choice changes, and far outside.
./use_tuned 512 512 4096 4096 64 100000 511 513 4095 4097 65 99999 1448 1448 1449 1449 \
  1 1 3 7 20000 9000 1000000 2

"$2" -I . -c "$root/tests/gpu/transpose_from_c.c"
"${nvcc[@]}" tuned.cu transpose_from_c.o -o from_c
./from_c

"$study" tune transpose-512x512 --objective warm
"$study" export --objective warm --out warm.cuh
grep -q 'objective = "warm"' warm.cuh

# The GPU is the one that CUDA sees, for the recorded name and for the energy counter.
uuid=$(nvidia-smi --query-gpu=uuid --format=csv,noheader | tail -n 1)
name=$(nvidia-smi -i "$uuid" --query-gpu=name --format=csv,noheader)
CUDA_VISIBLE_DEVICES=$uuid "$study" tune transpose-64x64 --objective energy --attempts 1 --store last
test -f "last/${name// /_}/energy/transpose-64x64.json"
