#!/usr/bin/env bash
# Which GPU and which toolkit the scripts choose, with a scripted nvidia-smi, driver and nvcc.
set -euo pipefail
tools=$(cd "$(dirname "$0")/../../tools" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER CUDACXX TOURNEY_CUDA

cat >nvidia-smi <<'END'
#!/usr/bin/env bash
[[ -n $GPUS ]] || { echo 'No devices were found' && exit 6; }
case ${1:-} in
  '') echo "| NVIDIA-SMI 610.43.02    KMD Version: 610.43.02    $BANNER     |" ;;
  --query-gpu=uuid) cut -d, -f1 <<<"$GPUS" ;;
  --query-gpu=uuid,name,compute_cap) echo "$GPUS" ;;
  *) exit 2 ;;
esac
END
cat >nvcc <<'END'
#!/usr/bin/env bash
echo "Cuda compilation tools, release $NVCC, V$NVCC.88"
END
chmod +x nvidia-smi nvcc
"${CXX:-g++}" -shared -fPIC -o libcuda.so.1 -x c - <<'END'
#include <stdlib.h>
#include <string.h>
int cuInit(int flags) { return getenv("DRIVER_ANSWERS") ? flags : 100; }
int cuDeviceGet(int* device, int number) { return *device = number; }
int cuDeviceGetName(char* name, int size, int device) { return strncpy(name, "A100", size), device; }
int cuDeviceComputeCapability(int* major, int* minor, int device) { return *major = 8, *minor = device; }
END
export PATH=$work:$PATH LD_LIBRARY_PATH=$work NVCC=13.0 BANNER='CUDA Version: 13.0'
export GPUS=$'GPU-aa11, L4, 8.9\nGPU-bb22, A100, 8.0\nGPU-cc33, B200, 10.0'

# expect TEXT [VARIABLE=VALUE...] COMMAND: all that COMMAND prints, on one line, holds TEXT.
status=0
expect() {
  local printed
  printed=$(env "${@:2:$#-2}" bash -euo pipefail -c "source '$tools/setup.sh' && ${*: -1}" 2>&1 |
    paste -sd' ') || true
  [[ $printed == *"$1"* ]] || { echo "${*:2}: wanted '$1', and got '$printed'" && status=1; }
}

# shellcheck disable=SC2016 # It is run later.
gpu='find_gpu; echo "<$gpu_model $gpu_sm ${CUDA_VISIBLE_DEVICES-unset}>"'
expect '<L4 89 unset>' CUDA_DEVICE_ORDER=PCI_BUS_ID "$gpu"
expect '<A100 80 1,0>' CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=1,0 "$gpu"
expect '<A100 80 unset>' DRIVER_ANSWERS=1 "$gpu"
expect '<A100 80 MIG-7>' DRIVER_ANSWERS=1 CUDA_VISIBLE_DEVICES=MIG-7 "$gpu"
expect '<B200 100 GPU-cc>' CUDA_VISIBLE_DEVICES=GPU-cc "$gpu"
expect '<B200 100 GPU-cc33>' "$gpu"
expect '<L4 89 GPU-aa11>' CUDA_DEVICE_ORDER=FASTEST_FIRST CUDA_VISIBLE_DEVICES=1 "$gpu"
expect '<H100 90 1>' GPUS=$'GPU-a, H100, 9.0\nGPU-b, H100, 9.0' CUDA_VISIBLE_DEVICES=1 "$gpu"
for none in '' -1 3,0 NoDevFiles GPU-dd GPU-; do
  expect "<  $none>" "CUDA_VISIBLE_DEVICES=$none" "$gpu"
done
expect '<  unset>' GPUS= "$gpu"

shards="rm -rf out && '$tools/all_gpus' out bash -c 'echo \"\$1=\$CUDA_VISIBLE_DEVICES\"' && cat out/logs/*"
expect '0/3=GPU-aa11 1/3=GPU-bb22 2/3=GPU-cc33' "$shards"
expect '0/2=2 1/2=GPU-aa' 'CUDA_VISIBLE_DEVICES=2, GPU-aa' "$shards"
for rest in -1,0 3,0 GPU-dd; do expect '0/1=1' "CUDA_VISIBLE_DEVICES=1,$rest" "$shards"; done
expect '0/4=2 1/4=0 2/4=2 3/4=0' CUDA_VISIBLE_DEVICES=2,0 SHARDS_PER_GPU=2 "$shards"
for wrong in 0 -1 two 100; do expect 'from 1 to 99' "SHARDS_PER_GPU=$wrong" "$shards"; done
expect 'names 1 twice' CUDA_VISIBLE_DEVICES=1,1 "$shards"
for none in GPUS= CUDA_VISIBLE_DEVICES={,-1,NoDevFiles}; do expect 'no GPU' "$none" "$shards"; done

export CUDA_VISIBLE_DEVICES=GPU-bb
# shellcheck disable=SC2016 # It is run later.
toolkit='conda_install() { echo "$2"; }; need_nvcc; echo "${cmake_flags[*]}"'
expect "COMPILER=$work/nvcc -DCMAKE_CUDA_ARCHITECTURES=80-real" "$toolkit"
expect "COMPILER=$work/nvcc" NVCC=12.9 'BANNER=CUDA Version: 12.4' "$toolkit"
expect "COMPILER=$work/nvcc" CUDA_VISIBLE_DEVICES= 'BANNER=CUDA Version: 12.4' "$toolkit"
expect 'supports only 12.8. cuda-version>=12.6,<=12.8' 'BANNER=CUDA Version: 12.8' "$toolkit"
expect 'cuda-version>=12.6,<=13.1' NVCC=11.5 'BANNER=CUDA UMD Version: 13.1' "$toolkit"
expect 'cuda-version>=12.6,<=12.6' NVCC=12.4 'BANNER=CUDA Version: 12.4' "$toolkit"
expect 'supports only CUDA 11.8; upgrade it' 'BANNER=CUDA Version: 11.8' "$toolkit"
expect 'need 12.6 or later; unset CUDACXX' NVCC=12.4 CUDACXX=nvcc "$toolkit"
exit $status
