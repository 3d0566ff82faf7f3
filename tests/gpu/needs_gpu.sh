#!/usr/bin/env bash
# needs_gpu.sh COMMAND...: runs the command, or skips the test if the driver lists no GPU. The code
# under test has no say in that.
if ! nvidia-smi -L 2>/dev/null | grep -q '^GPU'; then
  echo "Skipped: nvidia-smi lists no GPU."
  exit 77
fi
exec "$@"
