#!/usr/bin/env bash
# needs_gpu.sh STUDY COMMAND...: runs the command, or skips the test if STUDY finds no GPU.
probe=$("$1" check --configs 1 2>&1)
if [[ $probe == *"no usable GPU"* ]]; then
  echo "Skipped: $probe"
  exit 77
fi
exec "${@:2}"
