#!/usr/bin/env bash
# pytorch.sh FIRST_STUDY: the three commands of docs/shipping.md, with the PyTorch of python3.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
study=$(realpath "$1")
python3 -c 'import torch; assert torch.cuda.is_available()' || exit 77
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$study" tune transpose-512x512 transpose-4096x4096
"$study" export --python my_kernels
python3 -m pip install -q --no-index --no-deps --target site ./my_kernels
PYTHONPATH=site python3 "$here/pytorch.py"
