// A program that ships the exported header: it needs CUDA and the kernel, and links nothing else.
// Each pair of arguments is a shape to transpose and verify.

#include <cstdio>
#include <string>
#include <vector>

#include "tuned.cuh"

bool transposes(int rows, int cols) {
  std::vector<float> host(size_t(rows) * cols);
  size_t const bytes = host.size() * sizeof(float);
  for (size_t i = 0; i < host.size(); ++i) host[i] = float(i % 1'000'003);
  float* in = nullptr;
  float* out = nullptr;
  tourney::check_cuda(cudaMalloc(&in, bytes), "allocating");
  tourney::check_cuda(cudaMalloc(&out, bytes), "allocating");
  tourney::check_cuda(cudaMemcpy(in, host.data(), bytes, cudaMemcpyDefault), "uploading");

  auto const launch = tuned::transpose::prepare({rows, cols}, {in, out});
  launch(cudaStreamLegacy);

  std::vector<float> result(host.size());
  tourney::check_cuda(cudaMemcpy(result.data(), out, bytes, cudaMemcpyDefault), "downloading");
  cudaFree(in);
  cudaFree(out);
  for (size_t i = 0; i < host.size(); ++i) {
    if (result[i % cols * rows + i / cols] != host[i]) return false;
  }
  return true;
}

int main(int argc, char** argv) try {
  int wrong = 0;
  for (int at = 1; at + 1 < argc; at += 2) {
    bool const right = transposes(std::stoi(argv[at]), std::stoi(argv[at + 1]));
    std::printf("%s x %s: %s\n", argv[at], argv[at + 1], right ? "correct" : "WRONG");
    wrong += right ? 0 : 1;
  }
  return wrong;
} catch (std::exception const& failure) {
  std::fprintf(stderr, "error: %s\n", failure.what());
  return 1;
}
