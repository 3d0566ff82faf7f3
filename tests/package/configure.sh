#!/usr/bin/env bash
# configure.sh BUILD_DIR PREFIX_PATH [NVCC]: what a user's project is told, and what it would build,
# on systems that differ from ours. Next to nothing is compiled.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$1 prefixes=$2 nvcc=${3:-}
work=$(mktemp -d)
trap 'echo "failed at line $LINENO" && cat "$work/log"' ERR
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake --install "$build" --prefix installed >log
mkdir source
touch source/study.cpp source/study.cu
cat >source/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(PRETEND_VERSION)
  set(CMAKE_CXX_COMPILER_ID GNU)
  set(CMAKE_CXX_COMPILER_VERSION ${PRETEND_VERSION})
endif()
if(CHECKOUT)
  add_subdirectory(${CHECKOUT} tourney)
else()
  find_package(tourney REQUIRED)
endif()
tourney_add_study(study study.cpp)
target_compile_definitions(study PRIVATE ${DEFINITIONS})
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  tourney_add_study(gpu_study study.cu)
endif()
END

# One build folder, so that the compilers are tried only once. Settings last for one call.
configure() {
  cmake -S source -B built -G Ninja "-DCMAKE_PREFIX_PATH=$work/installed;$prefixes" -DCHECKOUT= \
    -DPRETEND_VERSION= -DDEFINITIONS= -DCMAKE_CXX_FLAGS= -DCMAKE_BUILD_TYPE= -U 'CppHttplib_INC*' \
    -U 'CMAKE_DISABLE_*' "$@" >log 2>&1
}
refused() { ! configure "$@"; }
said() { tr -s ' \n' ' ' <log | grep -qF -- "$1"; }
commands() { grep -c -- "\"command\".*$1" built/compile_commands.json || true; }
engine=tourney_engine/part_0.cpp

httplib() {
  mkdir "$1"
  printf '#define CPPHTTPLIB_VERSION "%s"\ninline Client::Client\n' "$1" >"$1/httplib.h"
  echo "-DCppHttplib_INCLUDE_DIR=$work/$1"
}

configure
test "$(commands $engine)" = 0

refused -DPRETEND_VERSION=11.4.0
said 'needs g++ 12 or later'
refused -DCMAKE_DISABLE_FIND_PACKAGE_{fmt,CLI11}=ON "$(httplib 0.10.3)"
said 'fmt 9.1 or later: not found CLI11 2.1 or later: not found CppHttplib 0.11.4 or later: found 0.10.3'
# The commands that it offers install what the scripts do.
for libraries in conda apt; do
  packages=$(TOURNEY_LIBRARIES=$libraries bash -c 'source "$1/tools/setup.sh"
    conda_install() { echo "${*:2}"; }; apt_install() { echo "$*"; }; need_libraries' - "$root")
  said "${packages:?}"
done

configure "$(httplib 0.99.0)"
said 'compiling the engine'
test "$(commands "-O2.*$engine")" = 1
for flag in -D_GLIBCXX_USE_CXX11_ABI=0 -D_GLIBCXX_DEBUG; do
  configure -DCMAKE_CXX_FLAGS=$flag
  test "$(commands "$flag.*$engine")" = 1
done
configure -DDEFINITIONS=_GLIBCXX_DEBUG
cmake --build built --target study >log 2>&1 || true
said "another standard library than the installed engine's"

configure "-DCHECKOUT=$root"
test "$(commands "-O2.*$engine")" = 1
for choice in -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS=-O1; do
  configure "-DCHECKOUT=$root" "$choice"
  test "$(commands $engine) $(commands -O2)" = '1 0'
done

[[ -n $nvcc ]] || exit 0
echo '#include <a_header_that_is_missing.h>' >cublas_v2.h
echo '#define CUDNN_VERSION 91300' >cudnn_graph.h
configure "-DCMAKE_CUDA_COMPILER=$nvcc" -DCMAKE_CUDA_ARCHITECTURES=80-real \
  "-DTOURNEY_CUBLAS_HEADER=$work/cublas_v2.h" "-DTOURNEY_CUDNN_HEADER=$work/cudnn_graph.h"
said 'cuBLAS is no peer'
test "$(commands TOURNEY_CUBLAS_HEADER) $(commands 'TOURNEY_CUDNN_HEADER.*study.cu')" = '0 1'
configure -DTOURNEY_PEERS=OFF
test "$(commands _HEADER=.*cudnn)" = 0

# Headers on the path are not looked at.
echo '#error a stray header' | tee cublas_v2.h cudnn_graph.h >cudnn_version.h
printf '#include "%s"\n' "$root"/kernels/*/peer.cuh >peers.cu
"$nvcc" -std=c++20 -M -I. -I"$root" -I"$root/include" peers.cu >log
