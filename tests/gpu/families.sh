#!/usr/bin/env bash
# families.sh HEAD_TO_HEAD CONFIGS: checks a sample of each family's configs on ordinary and hard
# inputs, and proves the check on broken results, on the study's shapes and on ragged ones.
set -euo pipefail

ragged=(
  matmul-{1x8x8,333x200x72,1001x1544x2056}
  matmul_split_k-{1x8x8,77x5000x72,200x33336x136}
  attention-{1x1x3x8,3x5x333x40,1x3x2049x64}
  fp8_attention-{1x1x16x16,3x5x336x48,1x3x2064x64}
  grouped_gemm-{g1m1,g7m133k72n40skew2,g70m9k520n264skew3}
  swiglu-{1x1,37x1001,2049x2047}
  softmax-{3x5,37x1001,129x100003}
  rms_norm-{3x5,37x1001,129x100003}
  rope-{1x1x1x1x16,3x5x2x333x80,2x7x3x1001x256}
  gdn_fwd_h-{b1h1s257ds8,b3h5s1000ds72,b1h2s20001ds200}
  mamba2_chunk_scan-{b1h1s3ds8,b3h6s1000ds72,b1h4s4099ds520}
)
IFS=,
"$1" check --configs "$2" --workloads "*,${ragged[*]}"
