#!/usr/bin/env bash
# models.sh MODELS [CONFIGS]: compiles the default of each family of studies/models.cu. With CONFIGS,
# it checks so many of each on a GPU instead, on ragged shapes and on ordinary and hard inputs.
set -euo pipefail

ragged=(
  matmul_nk_bf16-{1x520x264,333x328x301,1001x1544x2056}
  matmul_split_k_nk_bf16-{1x8x2,77x5000x70}
  grouped_gemm_nk_bf16-{5x3x8x8,67x333x72x41skew2,9x3001x520x264skew3}
  attention_bf16-{2x6x2x333x128causal1,1x4x4x1001x72,3x7x1x777x64causal1}
  attention_decode_bf16-{3x8x2x1001x128,1x71x1x4099x64,5x6x6x77x96}
  fp8_attention_gqa-{2x6x2x333x128causal1,1x4x4x1301x80,1x7x1x2111x48causal1}
  softmax_{bf16,f32}-{37x1001,5x50257}
  rms_norm_bf16-{37x1004,4x50257}
  swiglu_bf16-301x1001
  rope_bf16-{2x9x3x77x128,3x4x1x50x68}
  gdn_fwd_h_large-{b1h4k2s700d128ds128c64,b1h3k1s600d96ds200c256}
  mamba2_chunk_scan_large_bf16-{b2h6s200ds72c128g2,b2h4s270ds40c256g2d128}
)
if (($# > 1)); then
  IFS=,
  exec "$1" check --configs "$2" --workloads "${ragged[*]}"
fi

TOURNEY_CACHE_DIR=$(mktemp -d)
export TOURNEY_CACHE_DIR
trap 'rm -rf "$TOURNEY_CACHE_DIR"' EXIT
mapfile -t one_of_each < <(printf '%s\n' "${ragged[@]}" | sort -u -t- -k1,1)
"$1" compile "${one_of_each[@]}" --variants 1 --compilers 1 | tee "$TOURNEY_CACHE_DIR/said"
test "$(grep -c '1 variants compiled.* 0 failed' "$TOURNEY_CACHE_DIR/said")" = "${#one_of_each[@]}"
