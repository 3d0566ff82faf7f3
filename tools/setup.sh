# Sourced by the scripts in tools/. Installs what is missing, and says what and where before it does.
#
#   TOURNEY_LIBRARIES=conda|apt   where libraries come from (default: conda if a client is at hand)
#   TOURNEY_BUILD_DIR=DIR         default: build
#   TOURNEY_CUDA=no               build only what needs no nvcc
#   TOURNEY_CMAKE_FLAGS=FLAGS     more flags for CMake
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${TOURNEY_BUILD_DIR:-$root/build}
deps=$root/.deps
cmake_flags=()
oldest_cuda=12.6 # For the shipped studies.

say() { printf '%s\n' "$*" >&2; }
fail() { say "error: $*"; exit 1; }
have() { command -v "$1" >/dev/null; }

apt_install() {
  local package missing=() as_root=()
  have apt-get || fail "this needs $*; install them with your system's package manager"
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing system-wide, with apt: ${missing[*]}"
  if ((EUID != 0)); then
    have sudo || fail "that needs root; run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

conda_client() {
  local client
  for client in micromamba mamba conda "$deps/micromamba"; do
    command -v "$client" && return
  done
}

download_micromamba() {
  local platform=linux-64
  [[ $(uname -m) == aarch64 ]] && platform=linux-aarch64
  have curl || apt_install curl ca-certificates
  say "Installing micromamba, a conda-forge client, as $deps/micromamba"
  mkdir -p "$deps"
  curl -fsSL -o "$deps/micromamba.part" \
    "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform" ||
    fail "cannot download micromamba; put it or nvcc on PATH, or set TOURNEY_CUDA=no"
  chmod +x "$deps/micromamba.part"
  mv "$deps/micromamba.part" "$deps/micromamba"
}

conda_install() {
  local log prefix=$deps/$1
  shift
  [[ $(cat "$prefix/.packages" 2>/dev/null) == "$*" ]] && return
  conda_client >/dev/null || download_micromamba
  say "Installing in $prefix, from conda-forge: $*"
  rm -rf "$prefix"
  # Not with -q, under which micromamba fails without a word.
  log=$("$(conda_client)" create -y -p "$prefix" --override-channels -c conda-forge "$@" 2>&1) ||
    fail "cannot install them: $(tail -n 30 <<<"$log")"
  echo "$*" >"$prefix/.packages"
}

pip_install() {
  local prefix=$deps/$1
  shift
  [[ $(cat "$prefix/.packages" 2>/dev/null) == "$*" ]] && return
  /usr/bin/python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
  say "Installing in $prefix, with pip: $*"
  /usr/bin/python3 -m venv --clear "$prefix"
  "$prefix/bin/pip" install -q --no-compile "$@" >&2 || fail 'cannot install them'
  echo "$*" >"$prefix/.packages"
}

# The tuners of tools/rivals. The adapter of Kernel Tuner uses parts that change between releases.
need_rivals() { pip_install rivals 'optuna==5.1.*' 'kernel_tuner==1.5.*'; }

# For the tests of exported operators: the oldest release that they support, without its CUDA.
need_torch() { conda_install torch 'pytorch-cpu=2.8' 'libblas=*=*openblas' pip; }

need_libraries() {
  local tools=()
  have "${CXX:-g++}" || tools+=(g++)
  have cmake || tools+=(cmake)
  have ninja || tools+=(ninja-build)
  ((${#tools[@]} == 0)) || apt_install "${tools[@]}"

  case ${TOURNEY_LIBRARIES:-$(conda_client >/dev/null && echo conda || echo apt)} in
    conda)
      # OpenSSL 3 is what other hosts have, so a study program still runs when it is copied.
      conda_install libs cpp-httplib nlohmann_json fmt cli11 doctest eigen libboost-headers \
        openssl=3 zlib
      cmake_flags+=("-DCMAKE_PREFIX_PATH=$deps/libs")
      ;;
    apt)
      apt_install libcpp-httplib-dev nlohmann-json3-dev libfmt-dev libcli11-dev doctest-dev \
        libeigen3-dev libboost-dev libssl-dev zlib1g-dev libbrotli-dev pkg-config
      cmake_flags+=(-DCMAKE_PREFIX_PATH=)
      ;;
    *) fail "TOURNEY_LIBRARIES is conda or apt, not $TOURNEY_LIBRARIES" ;;
  esac
}

# Whether the version $1 comes before $2.
older() { [[ $1 != "$2" && $(printf '%s\n' "$1" "$2" | sort -V | head -n 1) == "$1" ]]; }

# Prints "NAME, 9.0" for the GPU that the driver gives a CUDA program.
ask_driver_for_gpu() {
  python3 - <<'END'
from ctypes import CDLL, byref, c_int, create_string_buffer
cuda, device, name = CDLL("libcuda.so.1"), c_int(), create_string_buffer(256)
major, minor = c_int(), c_int()
if (cuda.cuInit(0) or cuda.cuDeviceGet(byref(device), 0) or cuda.cuDeviceGetName(name, 256, device)
        or cuda.cuDeviceComputeCapability(byref(major), byref(minor), device)):
    raise SystemExit(1)
print(f"{name.value.decode()}, {major.value}.{minor.value}")
END
}

# Sets gpu_model and gpu_sm (90 for Hopper) from the GPU that a CUDA program will use; both are empty
# without one.
# shellcheck disable=SC2034 # The scripts that source this read gpu_model.
find_gpu() {
  local first=${CUDA_VISIBLE_DEVICES-0} gpus found
  first=${first%%,*}
  first=${first// /}
  gpu_model='' gpu_sm=''
  gpus=$(nvidia-smi --query-gpu=uuid,name,compute_cap --format=csv,noheader 2>/dev/null) || return 0
  case $first in
    MIG-*) found=$(ask_driver_for_gpu) || fail "cannot tell which GPU $first is on: that needs python3" ;;
    GPU-*) found=$(awk -v uuid="$first" 'index($0, uuid) == 1' <<<"$gpus") ;;
    '' | *[!0-9]*) found='' ;;
    *)
      found=$(sed -n "$((10#$first + 1))p" <<<"$gpus")
      # nvidia-smi counts by PCI bus. CUDA counts from the fastest, by a rule that only it knows.
      if [[ -n $found && ${CUDA_DEVICE_ORDER:-} != PCI_BUS_ID ]] &&
        (($(cut -d, -f2- <<<"$gpus" | sort -u | wc -l) > 1)) &&
        ! found=$(ask_driver_for_gpu 2>/dev/null); then
        found=$(sort -s -t, -k3,3Vr <<<"$gpus" | sed -n "$((10#$first + 1))p")
        export CUDA_VISIBLE_DEVICES=${found%%,*}
        say "Cannot ask CUDA which GPU is its number $first, so counting from the newest: using $found."
      fi
      ;;
  esac
  [[ -n $found && $found != *$'\n'* ]] || return 0
  found=${found#GPU-*, }
  gpu_model=${found%, *}
  gpu_sm=${found##*, }
  gpu_sm=${gpu_sm/./}
}

# The newest CUDA that the driver supports, as in 13.0.
driver_cuda() { nvidia-smi | sed -En 's/.*CUDA (UMD )?Version *: *([0-9]+\.[0-9]+).*/\2/p'; }

# Prints why the nvcc $1 is of no use with a driver for CUDA $2, which may be empty; or nothing.
nvcc_fault() {
  local version
  version=$("$1" --version | sed -n 's/.*release \([0-9]*\.[0-9]*\).*/\1/p')
  if older "$version" "$oldest_cuda"; then
    echo "$1 is from CUDA $version, and the shipped studies need $oldest_cuda or later"
  elif [[ -n $2 ]] && ((${version%.*} > ${2%.*})); then
    # Within a major version, a program runs on an older driver.
    echo "$1 is from CUDA $version, and the driver supports only $2"
  fi
}

need_nvcc() {
  local nvcc driver='' fault=''
  if [[ ${TOURNEY_CUDA:-} == no ]]; then
    cmake_flags+=(-DTOURNEY_STUDIES=OFF)
    return
  fi
  find_gpu
  [[ -z $gpu_sm ]] || driver=$(driver_cuda)
  if [[ -n $driver ]] && older "$driver" 12.0; then
    fail "the driver supports only CUDA $driver; upgrade it to one for CUDA 12 or later," \
      "or set TOURNEY_CUDA=no to only replay"
  fi
  nvcc=$(command -v "${CUDACXX:-nvcc}" || command -v "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc") &&
    fault=$(nvcc_fault "$nvcc" "$driver")
  [[ -z $fault || -z ${CUDACXX:-} ]] || fail "$fault; unset CUDACXX, and one that suits is installed"
  if [[ -z $nvcc || -n $fault ]]; then
    [[ -z $fault ]] || say "$fault."
    [[ $driver == 1[23].* ]] || driver=13.2
    ! older "$driver" "$oldest_cuda" || driver=$oldest_cuda
    conda_install cuda "cuda-version>=$oldest_cuda,<=$driver" cuda-nvcc-impl cuda-cudart-dev \
      cuda-cupti-dev cuda-nvrtc
    nvcc=$deps/cuda/bin/nvcc
  fi
  cmake_flags+=(-DTOURNEY_STUDIES=ON "-DCMAKE_CUDA_COMPILER=$nvcc")
  if [[ -n $gpu_sm ]] && ((gpu_sm >= 80 && gpu_sm != 90)); then
    cmake_flags+=("-DCMAKE_CUDA_ARCHITECTURES=$gpu_sm-real")
  fi
}

# A compiler may take 2 GiB, so memory can allow fewer jobs than there are cores.
job_count() {
  local by_memory
  [[ -z ${CMAKE_BUILD_PARALLEL_LEVEL:-} ]] || { echo "$CMAKE_BUILD_PARALLEL_LEVEL" && return; }
  by_memory=$(awk '/MemAvailable/ { print int($2 / 2097152) + 1 }' /proc/meminfo)
  echo $((by_memory < $(nproc) ? by_memory : $(nproc)))
}

build_targets() {
  # CMake remembers where it found things, so other choices need a fresh start.
  local stamp=$build/.setup wanted="${cmake_flags[*]} ${TOURNEY_CMAKE_FLAGS:-}"
  if [[ ! -f $build/build.ninja || $(cat "$stamp" 2>/dev/null) != "$wanted" ]]; then
    rm -f "$build/CMakeCache.txt"
    # shellcheck disable=SC2086 # The user's flags are several words.
    cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING "${cmake_flags[@]}" \
      ${TOURNEY_CMAKE_FLAGS:-} >&2
    echo "$wanted" >"$stamp"
  fi
  cmake --build "$build" --parallel "$(job_count)" --target "$@" >&2
}

# Builds the tourney command. A configuration with CUDA is kept, but no family is compiled.
need_tool() {
  need_libraries
  if grep -qs TOURNEY_STUDIES=ON "$build/.setup"; then need_nvcc; else TOURNEY_CUDA=no need_nvcc; fi
  build_targets tourney_tool
}
