// A family whose one knob picks a way to be right or wrong on a real GPU.

#include <cuda.h>

#include <tourney/tourney.cuh>

#include "programs/sly_family.cuh"
#include "programs/spin.cuh"
#include "programs/typed_family.cuh"
#include "studies/examples/own_objective.cuh"

enum class manner {
  plain,
  atomics,
  two_kernels,
  driver_api,
  skips_last_tile,
  writes_nothing,
  writes_zeros,
  one_nan,
  writes_past_end,
  changes_input,
  dirties_scratch,
  traps,
  traps_when_timed,
  spins,
  huge_workspace,
  too_many_threads
};

__device__ int timed_launches = 0;

/// y = x / 10^6, so small that a fixed tolerance would pass zeros, and total += x in place.
__global__ void scale(manner how, float const* x, float* y, float* total, int* counter, int size) {
  int const at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= size || how == manner::writes_nothing) return;
  if (how == manner::skips_last_tile && blockIdx.x == gridDim.x - 1) return;
  total[at] += x[at];
  if (how == manner::atomics) {
    atomicAdd(&y[at], x[at] * 1e-6F);
  } else {
    y[at] = how == manner::writes_zeros ? 0 : x[at] * 1e-6F;
  }
  if (at != 777) return;
  if (how == manner::one_nan) y[at] = nanf("");
  if (how == manner::writes_past_end) y[size] = 0;  // Into the guard zone, which is allocated.
  if (how == manner::changes_input) const_cast<float*>(x)[at] = 0;
  if (how == manner::dirties_scratch) ++*counter;
  if (how == manner::traps) __trap();
  if (how == manner::traps_when_timed && ++timed_launches == 3) __trap();
  if (how == manner::spins) spin_for(3'000'000'000);
}

__global__ void idle_50_us() { spin_for(50'000); }

void launch_through_driver(cudaStream_t stream) {
  void* entry = nullptr;
  cudaFunction_t function = nullptr;
  tourney::check_cuda(cudaGetDriverEntryPointByVersion("cuLaunchKernel", &entry, 12000, 0),
                      "finding cuLaunchKernel");
  tourney::check_cuda(cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(idle_50_us)),
                      "finding the kernel");
  reinterpret_cast<decltype(&cuLaunchKernel)>(entry)(function, 1, 1, 1, 1, 1, 1, 0, stream, nullptr,
                                                     nullptr);
}

struct faulty;

template <>
struct tourney::family<faulty> {
  static constexpr tourney::about about{.id = "faulty-{size}[c{copies}][r{reference}]"};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 1e-5, .worst = 1e-4};

  struct shape {
    int size = 1;
    int copies = 1;     ///< Of a 16 GB input that nothing reads, less one.
    int reference = 1;  ///< 2 leaves part of the reference unwritten.
  };
  struct variant {};
  struct options {
    manner how = manner::plain;
  };
  static constexpr tourney::space space{
      knob<&options::how, manner::plain, manner::atomics, manner::two_kernels, manner::driver_api,
           manner::skips_last_tile, manner::writes_nothing, manner::writes_zeros, manner::one_nan,
           manner::writes_past_end, manner::changes_input, manner::dirties_scratch, manner::traps,
           manner::traps_when_timed, manner::spins, manner::huge_workspace,
           manner::too_many_threads>{"how it behaves"}};

  struct buffers {
    float const* x;
    float* y;
    float* total;
  };
  static buffers declare(shape s, tensors& make) {
    for (int copy = 1; copy < s.copies; ++copy) make.input<float>("ballast", {4, 1'000'000'000});
    return {make.input<float>("x", {s.size}), make.output<float>("y", {s.size}),
            make.in_place<float>("total", {s.size})};
  }

  static void reference(shape s, buffers b, expected& results) {
    float* y = results.of(b.y);
    float* total = results.of(b.total);
    for_each_index(s.size + 1 - s.reference, [=] __device__(size_t at) {
      y[at] = b.x[at] * 1e-6;
      total[at] = double{b.total[at]} + b.x[at];
    });
  }

  struct plan {
    shape s;
    manner how;
    buffers b;
    int* counter;
  };
  template <variant V>
  static plan prepare(shape s, options o, buffers b, scratch& memory) {
    if (o.how == manner::huge_workspace) memory.take<char>(size_t{1} << 40);
    return {s, o.how, b, memory.take_zeroed<int>(1)};
  }

  template <variant V>
  static void launch(plan const& p, cudaStream_t stream) {
    if (p.how == manner::atomics) cudaMemsetAsync(p.b.y, 0, p.s.size * sizeof(float), stream);
    scale<<<ceil_div(p.s.size, 256), p.how == manner::too_many_threads ? 2048 : 256, 0, stream>>>(
        p.how, p.b.x, p.b.y, p.b.total, p.counter, p.s.size);
    if (p.how == manner::two_kernels) idle_50_us<<<1, 1, 0, stream>>>();
    if (p.how == manner::driver_api) launch_through_driver(stream);
  }
};

/// An objective that launches several times, which an in-place tensor must not notice.
struct many_launches {
  static constexpr char const* name = "many";
  static constexpr char const* unit = "points";

  static double sample(tourney::launcher const& launch, cudaStream_t stream) {
    for (int count = 0; count < 5; ++count) launch(stream);
    return 1;
  }
};

using namespace tourney;
using faulty_study =
    study<workloads<on<faulty, "1000003">, on<sly, "1000">, on<typed, "4096">>, arms<random_search>,
          policies<gpu_with<energy, many_launches, wall_time>>{}>;

int main(int argc, char** argv) { return tourney::main<faulty_study>(argc, argv); }
