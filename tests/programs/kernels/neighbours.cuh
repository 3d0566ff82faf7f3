#pragma once

// The shipped kernels among other work: slow producers, other streams and other launchers.

#include <cuda/std/chrono>

#include "kernels/matmul_split_k/matmul_split_k.cuh"
#include "kernels/swiglu/swiglu.cuh"
#include "programs/kernels/harness.cuh"

namespace neighbours {

using namespace harness;

__device__ void spin(int milliseconds) {
  using clock = cuda::std::chrono::system_clock;
  auto const end = clock::now() + cuda::std::chrono::milliseconds(milliseconds);
  while (clock::now() < end) {
  }
}

__global__ void hand_over_late(int* received) {
  __shared__ hopper::mbarrier ready;
  __shared__ int message;
  if (threadIdx.x == 0) {
    ready.init(1);
    message = 0;
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    ready.wait(0);
    *received = message;
  } else if (threadIdx.x == hopper::warp_threads) {
    spin(200);
    message = 7;
    ready.arrive();
  }
}

void a_barrier_outwaits_a_slow_producer() {
  memory space;
  int* const received = space.take<int>(1);
  tourney::launch_kernel(hand_over_late, {.grid = 1, .block = 2 * hopper::warp_threads}, nullptr,
                         received);
  expect(tourney::to_host(received, 1)[0] == 7, "a barrier waits for 200 ms");
}

__global__ void hold_multiprocessor(int volatile* started) {
  if (blockIdx.x + 1 == gridDim.x) *started = 1;
  spin(4000);
}

cudaStream_t make_stream() {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  return stream;
}

/// Each block fills a multiprocessor, and the other stream leaves room for only some of them.
void split_k_shares_the_gpu(int cluster) {
  using product = family<matmul_split_k>;
  product::shape const size{64, 65536, 64};
  memory space;
  auto const data = product::declare(size, space);
  auto const launch =
      prepare<matmul_split_k>(size, {.splits = 128, .cluster = cluster, .stages = 8}, data, space);
  launch(nullptr);
  auto const alone = space.results();
  check_cuda(cudaMemset(data.c, 0, alone[0].size()), "clearing");
  check_cuda(cudaDeviceSynchronize(), "clearing");

  int* started = nullptr;
  check_cuda(cudaMallocHost(&started, sizeof(int)), "allocating");
  *started = 0;
  tourney::launch_kernel(hold_multiprocessor,
                         {.grid = tourney::multiprocessors() / 2U,
                          .block = 1,
                          .shared_bytes = hopper::max_shared_bytes},
                         make_stream(), started);
  while (*static_cast<int volatile*>(started) == 0) {
  }
  launch(make_stream());
  expect(space.results() == alone, "matmul_split_k in clusters of " + std::to_string(cluster) +
                                       " is right while another stream holds half the GPU");
}

void a_graph_replays_split_k() {
  using product = family<matmul_split_k>;
  product::shape const size{64, 16384, 64};
  memory space;
  auto const data = product::declare(size, space);
  auto const launch = prepare<matmul_split_k>(size, {}, data, space);
  launch(nullptr);
  auto const direct = space.results();

  cudaStream_t const stream = make_stream();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "capturing");
  check_cuda(cudaMemsetAsync(data.c, 0, direct[0].size(), stream), "clearing");
  prepare<matmul_split_k>(size, {.splits = 4}, data, space);  // It needs no workspace.
  launch(stream);
  check_cuda(cudaStreamEndCapture(stream, &graph), "capturing");
  check_cuda(cudaGraphInstantiate(&replay, graph), "instantiating");
  check_cuda(cudaGraphLaunch(replay, stream), "replaying");
  expect(space.results() == direct, "a graph replays matmul_split_k");
}

template <class Kernel>
cudaFuncAttributes attributes_of(Kernel* kernel) {
  cudaFuncAttributes found{};
  check_cuda(cudaFuncGetAttributes(&found, kernel), "finding the kernel");
  return found;
}

/// Another thread may be between its own setting of an attribute and its launch.
void a_launcher_lowers_no_attribute() {
  memory space;
  using product = family<matmul_split_k>;
  product::shape const size{64, 16384, 64};
  auto const data = product::declare(size, space);
  prepare<matmul_split_k>(size, {.stages = 8}, data, space);
  prepare<matmul_split_k>(size, {.stages = 2}, data, space);
  constexpr product::variant tile;
  using tiling = matmul_split_k_kernel::tiling<__half, hopper::layout::mn_major, tile>;
  auto const multiply = matmul_split_k_kernel::multiply<tiling>;
  expect(attributes_of(multiply).maxDynamicSharedSizeBytes >= shared_bytes(tile, 8),
         "a small config leaves a large one its shared memory");

  auto const gate = swiglu_kernel::gate_tiles<swiglu_kernel::tiling<swiglu_kernel::variant{}>>;
  int const before = attributes_of(gate).preferredShmemCarveout;
  prepare<swiglu>({64, 64}, {.resident_threads = 512}, family<swiglu>::declare({64, 64}, space),
                  space)(nullptr);
  expect(attributes_of(gate).preferredShmemCarveout == before, "a carve-out belongs to one launch");
}

inline void run() {
  a_barrier_outwaits_a_slow_producer();
  a_launcher_lowers_no_attribute();
  a_graph_replays_split_k();
  split_k_shares_the_gpu(1);
  split_k_shares_the_gpu(4);
}

}  // namespace neighbours
