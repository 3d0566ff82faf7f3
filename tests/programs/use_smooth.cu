// Runs the header that file_study exported. gpu/t1.sh compiles it, without NVRTC or the source.

#include <thread>

#include "tuned_smooth.cuh"

int main() {
  constexpr int cols = 3000;
  float* data = nullptr;
  tourney::check_cuda(cudaMalloc(&data, 2 * cols * sizeof(float)), "allocating");
  std::vector<float> ramp(cols);
  for (int at = 0; at < cols; ++at) ramp[at] = at;
  cudaMemcpy(data, ramp.data(), cols * sizeof(float), cudaMemcpyDefault);
  auto const launch = tuned::smooth::prepare({1, cols}, {data, data + cols});
  std::thread([&] { launch(nullptr); }).join();
  auto const out = tourney::to_host(data + cols, cols);
  for (int at = 8; at < cols - 8; ++at) {
    if (std::abs(out[at] - at) > 0.01F) return 1;
  }
}
