#!/usr/bin/env bash
# consume.sh archive|git BUILD_DIR PREFIX_PATH [NVCC]: builds tests/package/consumer outside the
# checkout, and replays its study.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
way=$1 build=$2 prefixes=$3 nvcc=${4:-}
work=$(mktemp -d)
export XDG_CONFIG_HOME=$work/settings
trap 'rm -rf "$work"' EXIT
cd "$work"

cp -r "$root/tests/package/consumer" source
cp "$root"/studies/examples/{first_study.cu,own_arm.hpp,own_evaluator.hpp,transpose.cuh} source
flags=()
[[ -z $nvcc ]] || flags+=("-DCMAKE_CUDA_COMPILER=$nvcc" -DCMAKE_CUDA_ARCHITECTURES=80-real)
if [[ $way == archive ]]; then
  cpack --config "$build/CPackConfig.cmake" -B "$work"
  mkdir installed
  tar -xzf tourney-*.tar.gz -C installed --strip-components=1
  installed/bin/tourney --version
  (cd installed/share/tourney && ../../bin/tourney replay studies/recorded/landscapes/rope-* --attempts 5 \
    --corpus studies/recorded/corpus --arms auto+no_corpus,auto --repetitions 1 --out "$work/ablation")
  # The manual links to nothing that the archive lacks.
  MANUAL_ROOT=installed/share/tourney python3 "$root/tests/docs.py" Manual.test_links
  prefixes="$work/installed;$prefixes"
else
  # A repository of the working tree, so that what is not committed yet is tested too.
  git init -q -b main origin
  cp -r "$root"/{CMakeLists.txt,include,kernels,tools} origin
  git -C origin add .
  git -C origin -c user.name=test -c user.email=test@example.invalid commit -qm 'Add tourney'
  flags+=("-DTOURNEY_URL=file://$work/origin")
fi
cmake -S source -B built -G Ninja "-DCMAKE_PREFIX_PATH=$prefixes" "${flags[@]}"
cmake --build built --parallel 2

built/own_study sweep --out landscapes
built/own_study run --replay landscapes --out results
test "$(grep -c '^blocks-64,.*completed,True,0.016,' results/analysis/per_run.csv)" = 4

if [[ $way == archive ]]; then
  test ! -e built/libtourney_engine.a # The installed one served.
fi
if [[ $way == git ]]; then
  # A definition that lacks `inline` would not link from two sources.
  strong=$(nm -C --defined-only built/CMakeFiles/own_study.dir/own_study.cpp.o | grep ' [TBDR] ')
  test "$(grep -c tourney <<<"$strong")" = 0 || { echo "$strong" && exit 1; }
elif [[ -n $nvcc ]]; then
  code() { built/first_study list --json | grep -E '^ *"transpose": "[0-9a-f]{16}"'; }
  built/first_study list | grep 'transpose-512x512 .* configs'
  # The family has a digest of its own, which the rest of the study does not change.
  grep -q 'ntranspose [0-9a-f]' built/first_study_digests.s
  before=$(code)
  # Host code in a header that the family includes. Neither the GPU code nor the embedded source
  # changes.
  sed -i 's/std::size_t shared_bytes = 0/std::size_t shared_bytes = 16/' installed/include/tourney/family/launch.cuh
  cmake --build built --parallel 2 --target first_study
  after=$(code)
  test "$after" != "$before"
fi
