// What an exported header must survive in someone's product. It needs a GPU, and prints what fails.

#include <atomic>
#include <cstdio>
#include <cstring>
#include <thread>
#include <tourney/dispatch.cuh>
#include <tourney/ship/stream_zeros.cuh>

#include "programs/spin.cuh"

__constant__ float step = 1;

/// y = x + step, by way of the workspace.
template <int Width>
__global__ void add_one(float const* x, float* y, float* staging, int size) {
  struct alignas(4 * Width) pack {
    float value[Width];
  };
  int const at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= size / Width) return;
  pack const loaded = reinterpret_cast<pack const*>(x)[at];
  for (int part = 0; part < Width; ++part) staging[at * Width + part] = loaded.value[part] + step;
  spin_for(20'000);
  for (int part = 0; part < Width; ++part)
    y[at * Width + part] = static_cast<float volatile*>(staging)[at * Width + part];
}

struct increment;
std::atomic<float*> last_staging;

template <>
struct tourney::family<increment> {
  static constexpr tourney::about about{.id = "increment-{size}"};
  struct shape {
    int size;
  };
  struct variant {
    int width = 1;
    int more_kib = 0;
  };
  struct options {
    int shared_kib = 0;
  };
  static constexpr tourney::space space{
      knob<&variant::width, 1, 4>{""}, knob<&variant::more_kib, 0, 900>{""},
      knob<&options::shared_kib, 0, 64, 100, 900>{""},
      rule{"width divides size", [](shape s, variant v) { return s.size % v.width == 0; }}};
  struct buffers {
    float const* x;
    float* y;
    float const* own_step = nullptr;  ///< On the host, for `prepare` to upload.
  };

  static std::vector<aligned> alignments(shape /*size*/, variant v, options /*chosen*/, buffers b) {
    return {{"x", b.x, sizeof(float) * v.width}};
  }

  struct plan {
    shape s;
    options o;
    buffers b;
    float* staging;
  };

  template <variant V>
  static plan prepare(shape s, options o, buffers b, scratch& memory) {
    if (b.own_step != nullptr)
      check_cuda(cudaMemcpyToSymbol(step, b.own_step, sizeof(float)), "uploading");
    return {s, o, b, memory.take_zeroed<float>(s.size)};
  }

  template <variant V>
  static void launch(plan const& p, cudaStream_t stream) {
    last_staging = p.staging;
    launch_kernel(add_one<V.width>,
                  {.grid = dim3(ceil_div(p.s.size, 256)),
                   .block = 256,
                   .shared_bytes = 1024U * (p.o.shared_kib + V.more_kib)},
                  stream, p.b.x, p.b.y, p.staging, p.s.size);
  }
};

struct winners_only {
  using tag = increment;
  static constexpr char const* gpu = "Another GPU";
  static constexpr tourney::family<tag>::variant variants[] = {{4}, {1}};
  static constexpr tourney::tuned_shape<tag> shapes[] = {
      {{1024}, 0, {64}}, {{4096}, 0, {100}}, {{65536}, 0, {900}}};
};

struct with_default : winners_only {
  static constexpr std::size_t default_variant = 1;
};

/// Its only variant has 900 KiB of shared memory, whatever the options.
struct too_large : winners_only {
  static constexpr tourney::family<tag>::variant variants[] = {{4, 900}};
};

struct taking_turns : with_default {
  static constexpr bool shares_state = true;
};

using shipped = tourney::dispatch<with_default>;
using tourney::check_cuda;

constexpr int most = 65536;
std::atomic<int> failures = 0;
float* x = nullptr;
float* y = nullptr;

void expect(bool holds, char const* what) {
  if (holds) return;
  std::printf("FAILED: %s\n", what);
  ++failures;
}

/// Whether the first `size` of y are 1, as they are after a launch. It clears them.
bool was_launched(int size) {
  check_cuda(cudaDeviceSynchronize(), "running");
  auto const got = tourney::to_host(y, size);
  check_cuda(cudaMemset(y, 0, most * sizeof(float)), "clearing");
  check_cuda(cudaDeviceSynchronize(), "clearing");
  return got == std::vector<float>(size, 1);
}

template <class Action>
bool refuses(Action const& action, char const* words) {
  try {
    action();
  } catch (tourney::error const& refusal) {
    return std::strstr(refusal.what(), words) != nullptr;
  }
  return false;
}

void try_odd_calls() {
  shipped::prepare({1024}, {x + 1, y})(nullptr);
  expect(was_launched(1024), "a pointer that is 4 bytes off takes the default");
  expect(refuses(
             [] {
               tourney::dispatch<winners_only>::prepare({1024}, {x + 1, y});
             },
             "x must be aligned to 16"),
         "or is refused by name");
  shipped::prepare({1001}, {x, y})(nullptr);
  expect(was_launched(1001), "an odd size takes the default");
  shipped::prepare({0}, {})(nullptr);
  shipped::prepare({most}, {x, y})(nullptr);
  expect(was_launched(most), "a winner that does not fit this GPU gives way");
}

void try_threads() {
  auto const launch_often = [](int size) {
    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    auto const launch = shipped::prepare({size}, {x, y});
    expect(!refuses(
               [&] {
                 for (int count = 0; count < 3000; ++count) launch(stream);
               },
               ""),
           "two threads launch one kernel");
    cudaStreamSynchronize(stream);
  };
  std::jthread const other(launch_often, 1024);
  launch_often(4096);
}

void try_capture(unsigned flags) {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  cudaStreamCreateWithFlags(&stream, flags);
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "capturing");
  shipped::prepare({1024}, {x, y})(stream);
  float* const kept = last_staging;
  shipped::prepare({4096}, {x, y});  // Its workspace is freed during the capture.
  check_cuda(cudaStreamEndCapture(stream, &graph), "ending the capture");
  check_cuda(cudaGraphInstantiate(&ready, graph), "instantiating");
  cudaGraphDestroy(graph);
  shipped::prepare({1024}, {x, y})(stream);
  expect(was_launched(1024) && last_staging != kept, "a graph keeps its workspace");
  check_cuda(cudaGraphLaunch(ready, stream), "replaying");
  expect(was_launched(1024), "prepare works during a capture");
}

void try_workspaces() {
  auto const first = shipped::prepare({1024}, {x, y});
  auto const copy = first;
  first(nullptr);
  float* const of_first = last_staging;
  copy(nullptr);
  expect(was_launched(1024) && last_staging != of_first, "a copy has its own workspace");

  tourney::caller_workspace mine{nullptr, shipped::workspace_bytes({1024}, {x, y})};
  check_cuda(cudaMalloc(&mine.data, mine.bytes), "allocating");
  shipped::prepare({1024}, {x, y}, mine)(nullptr);
  expect(was_launched(1024) && last_staging == mine.data && mine.bytes == 4096,
         "the caller's workspace is used");
  expect(refuses(
             [&] {
               shipped::prepare({4096}, {x, y}, mine);
             },
             "workspace_bytes"),
         "a small one is refused");
}

void try_turns() {
  static constexpr float steps[] = {1, 2};
  auto const first = tourney::dispatch<taking_turns>::prepare({1024}, {x, y, &steps[0]});
  auto const second = tourney::dispatch<taking_turns>::prepare({1024}, {x, y, &steps[1]});
  second(nullptr);
  first(nullptr);
  expect(was_launched(1024), "a launcher has its own constants");
}

/// As a PyTorch operator calls. Gives the zeroed workspace that it had.
float* call_with_kept_zeros(cudaStream_t stream) {
  tourney::detail::stream_zeros::lend(0, stream, [&](tourney::scratch* zeros) {
    shipped::prepare({1024}, {x, y}, {.stream = stream, .zeros = zeros})(stream);
  });
  return last_staging;
}

void try_kept_zeros() {
  auto const stream = tourney::detail::make_side_stream();
  float* const first = call_with_kept_zeros(stream.get());
  expect(call_with_kept_zeros(stream.get()) == first, "calls on one stream share their zeros");
  expect(call_with_kept_zeros(nullptr) != first, "and those on another do not");
  expect(was_launched(1024), "a call with kept zeros runs");

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  std::size_t nodes = 0;
  check_cuda(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal), "capturing");
  expect(call_with_kept_zeros(stream.get()) != first, "a graph has zeros of its own");
  check_cuda(cudaStreamEndCapture(stream.get(), &graph), "capturing");
  check_cuda(cudaGraphGetNodes(graph, nullptr, &nodes), "counting");
  expect(nodes == 1, "and no memset");
  check_cuda(cudaGraphInstantiate(&replay, graph), "instantiating");
  check_cuda(cudaGraphDestroy(graph), "ending a graph");
  check_cuda(cudaGraphLaunch(replay, nullptr), "replaying");
  expect(was_launched(1024), "which outlive the capture");
}

int main(int argc, char** /*argv*/) try {
  if (argc > 1) {  // Stands for someone else's job, for eight seconds.
    for (int count = 0; count < 800; ++count) idle<<<1, 1>>>(10'000'000);
    return cudaDeviceSynchronize();
  }
  check_cuda(cudaMalloc(&x, (most + 4) * sizeof(float)), "allocating");
  check_cuda(cudaMalloc(&y, most * sizeof(float)), "allocating");
  check_cuda(cudaMemset(x, 0, (most + 4) * sizeof(float)), "clearing");
  try_capture(cudaStreamDefault);
  try_capture(cudaStreamNonBlocking);
  try_odd_calls();
  try_threads();
  try_workspaces();
  try_kept_zeros();
  expect(refuses(
             [] {
               tourney::dispatch<too_large>::prepare({1024}, {x, y});
             },
             "tuned on the Another GPU, and on this NVIDIA"),
         "a refusal names both GPUs");
  try_turns();
  return failures;
} catch (std::exception const& failure) {
  std::printf("FAILED: %s\n", failure.what());
  return 1;
}
