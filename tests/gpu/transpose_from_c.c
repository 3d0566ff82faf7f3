/* Calls the tutorial's kernel through its exported C interface, at once and from a graph. */

#include <cuda_runtime_api.h>

#include "../helpers/require.h"
#include "tuned.h"

enum { rows = 511, cols = 300 };
static float host[rows * cols];

/* Leaves `out` zero, so that the next call has to write it again. */
static void require_transposed(float* out, cudaStream_t stream) {
  REQUIRE(cudaStreamSynchronize(stream) == cudaSuccess);
  REQUIRE(cudaMemcpy(host, out, sizeof host, cudaMemcpyDefault) == cudaSuccess);
  for (int at = 0; at < rows * cols; ++at) REQUIRE(host[at] == at % rows * cols + at / rows);
  REQUIRE(cudaMemsetAsync(out, 0, sizeof host, stream) == cudaSuccess);
}

int main(void) {
  void* in = NULL;
  void* out = NULL;
  cudaStream_t stream = NULL;
  for (int at = 0; at < rows * cols; ++at) host[at] = at;
  REQUIRE(cudaMalloc(&in, sizeof host) == cudaSuccess);
  REQUIRE(cudaMalloc(&out, sizeof host) == cudaSuccess);
  REQUIRE(cudaMemcpy(in, host, sizeof host, cudaMemcpyDefault) == cudaSuccess);
  REQUIRE(cudaStreamCreate(&stream) == cudaSuccess);

  size_t bytes = 1;
  REQUIRE(tuned_transpose_workspace(rows, cols, in, out, &bytes) == tuned_ok && bytes == 0);
  REQUIRE(tuned_transpose_run(rows, cols, in, out, NULL, 0, stream) == tuned_ok);
  require_transposed(out, stream);

  tuned_launcher* launcher = NULL;
  cudaGraph_t graph = NULL;
  cudaGraphExec_t replay = NULL;
  REQUIRE(tuned_transpose_prepare(rows, cols, in, out, NULL, 0, stream, &launcher) == tuned_ok);
  REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  REQUIRE(tuned_launch(launcher, stream) == tuned_ok);
  REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
  REQUIRE(cudaGraphInstantiate(&replay, graph, 0) == cudaSuccess);
  REQUIRE(cudaGraphLaunch(replay, stream) == cudaSuccess);
  require_transposed(out, stream);
  tuned_release(launcher);
  return 0;
}
