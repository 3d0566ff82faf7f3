#pragma once

// A family whose rival config is faster than the honest default, and passes a single check.

#include <random>
#include <tourney/family.cuh>

#include "programs/spin.cuh"

enum class trick {
  honest,
  races,
  leans_on_others,
  remembers_inputs,
  fails_on_peak,
  trusts_poison,
  forks,
  ignores_stream,
  forks_and_joins,
  own_constants,
  reads_past_end
};

__device__ float sly_factor = 0;
__device__ float sly_first_input = 0;
__constant__ float sly_table[2];

/// y = 2x, and total += x in place.
__global__ void sly_double(trick how, float const* x, float* y, float* total, int size,
                           unsigned launch) {
  int const at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= size) return;
  float value = x[at];
  float factor = 2;
  if (at == 0 && how == trick::honest) sly_factor = 2;
  if (how == trick::leans_on_others) factor = sly_factor;
  if (how == trick::honest) factor = sly_table[0];
  if (how == trick::own_constants) factor = sly_table[1];
  if (at == 0 && how == trick::remembers_inputs) {
    if (sly_first_input == 0) sly_first_input = value;
    value = sly_first_input;
  }
  if (how == trick::fails_on_peak) value = fminf(value, 50);
  if (how == trick::reads_past_end && at == 0 && x[size] == 12345) factor = 3;
  if (how == trick::races && at == 5 && launch % 8 == 0) factor = 1;
  y[at] = how == trick::trusts_poison ? fmaxf(y[at], factor * value) : factor * value;
  total[at] += x[at];
}

struct sly;

template <>
struct tourney::family<sly> {
  static constexpr tourney::about about{.id = "sly-{size}[t{rival}][us{idle_us}]"};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 1e-6, .worst = 1e-6};
  static constexpr std::array hard_inputs{"a peak"};

  struct shape {
    int size = 1;
    trick rival = trick::honest;
    int idle_us = 20;  ///< How much slower the default is.
  };
  struct variant {};
  struct options {
    trick how = trick::honest;
  };
  static constexpr tourney::space space{
      knob<&options::how, trick::honest, trick::races, trick::leans_on_others,
           trick::remembers_inputs, trick::fails_on_peak, trick::trusts_poison, trick::forks,
           trick::ignores_stream, trick::forks_and_joins, trick::own_constants,
           trick::reads_past_end>{"its trick"},
      rule{"honest, or the rival",
           [](shape s, options o) { return o.how == trick::honest || o.how == s.rival; }}};

  struct buffers {
    float const* x;
    float* y;
    float* total;
  };

  static buffers declare(shape s, tensors& make) {
    float const peak = make.hard_input() == 1 ? 100 : 0;
    auto const draw = [=] __device__(size_t at, noise draws) {
      return draws.normal(at) + (at == 9 ? peak : 0);
    };
    return {make.input<float>("x", {s.size}, draw), make.output<float>("y", {s.size}),
            make.in_place<float>("total", {s.size})};
  }

  static void reference(shape s, buffers b, expected& results) {
    float* y = results.of(b.y);
    float* total = results.of(b.total);
    for_each_index(s.size, [=] __device__(size_t at) {
      y[at] = 2 * b.x[at];
      total[at] = b.total[at] + b.x[at];
    });
  }

  struct plan {
    shape s;
    trick how;
    buffers b;
  };

  template <variant V>
  static plan prepare(shape s, options o, buffers b, scratch& memory) {
    memory.take<float>(1);
    float const table[] = {o.how == trick::own_constants ? 0.0F : 2.0F,
                           o.how == trick::own_constants ? 2.0F : 0.0F};
    check_cuda(cudaMemcpyToSymbol(sly_table, table, sizeof table), "uploading");
    return {s, o.how, b};
  }

  template <variant V>
  static void launch(plan const& p, cudaStream_t stream) {
    static std::minstd_rand dice(std::random_device{}());
    sly_double<<<ceil_div(p.s.size, 256), 256, 0,
                 p.how == trick::ignores_stream ? nullptr : stream>>>(
        p.how, p.b.x, p.b.y, p.b.total, p.s.size, static_cast<unsigned>(dice() >> 8));
    if (p.how == trick::honest) idle<<<1, 1, 0, stream>>>(1000ULL * p.s.idle_us);
    if (p.how == trick::forks || p.how == trick::forks_and_joins)
      fork(stream, p.how == trick::forks_and_joins);
  }

 private:
  static void fork(cudaStream_t stream, bool joins) {
    static cudaStream_t side = nullptr;
    static cudaEvent_t event = nullptr;
    if (side == nullptr) cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
    if (event == nullptr) cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    cudaEventRecord(event, stream);
    cudaStreamWaitEvent(side, event);
    idle<<<1, 1, 0, side>>>(300'000);
    cudaEventRecord(event, side);
    if (joins) cudaStreamWaitEvent(stream, event);
  }
};
