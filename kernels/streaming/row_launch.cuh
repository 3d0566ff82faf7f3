#pragma once

// The host side of kernels/streaming/rows.cuh: launch-time knobs, and the teams that they give.

#include <algorithm>
#include <bit>
#include <tourney/family.cuh>

#include "kernels/streaming/rows.cuh"

namespace streaming {

struct row_shape {
  int rows, cols;
};

struct row_options {
  int threads = 512;
  int cluster = 1;
  eviction load_eviction = eviction::first;
  eviction store_eviction = eviction::normal;
  int read_ahead_kib = 0;
};

/// The space of a row family: its own `parts`, and the knobs and rules that all share.
template <class T, class Variant, class... Parts>
constexpr auto row_space(Parts... parts) {
  using tourney::knob;
  using tourney::rule;
  return tourney::space{
      knob<&Variant::vectors, 1, 2, 4, 8, 16>{
          "16-byte loads that a thread holds in registers. A row gets as many threads as it then "
          "needs, up to threads * cluster; what they cannot hold is read twice"},
      knob<&Variant::load_route, route::through_l1, route::past_l1, route::past_l1_256>{
          "whether loads allocate in L1, and ask L2 for 256 bytes at a time"},
      parts...,
      knob<&row_options::threads, 64, 128, 256, 512, 1024>{
          "most threads in a block; rows that need fewer share one"},
      knob<&row_options::cluster, 1, 2, 4, 8>{"blocks that share a row"},
      knob<&row_options::load_eviction, eviction::normal, eviction::first>{
          "L2 eviction priority of the input"},
      knob<&row_options::store_eviction, eviction::normal, eviction::first>{
          "L2 eviction priority of the output"},
      knob<&row_options::read_ahead_kib, 0, 1024, 4096, 8192>{
          "how far ahead of its own input a block prefetches into L2; 0 for no prefetch"},
      rule{"rows <= 2^30 and cols <= 2^22",
           [](row_shape s) { return s.rows <= 1 << 30 && s.cols <= 1 << 22; }},
      rule{"cluster is 1, or a row has at least cluster * threads * vectors * 16 bytes",
           [](row_shape s, Variant v, row_options o) {
             return o.cluster == 1 || o.cluster * o.threads * v.vectors * pack<T>::size <= s.cols;
           }},
      rule{"read_ahead_kib is less than the size of x", [](row_shape s, row_options o) {
             return o.read_ahead_kib * 1024ULL < sizeof(T) * s.rows * s.cols;
           }}};
}

struct row_launch {
  row_case needs;
  row_layout layout;
  tourney::geometry geometry;
};

template <class T>
row_launch plan_rows(row_shape s, row_options o, int vectors) {
  using tourney::ceil_div;
  constexpr int width = pack<T>::size;
  bool const ragged = s.cols % width != 0;
  int const packs = ceil_div(s.cols + (ragged ? width - 1 : 0), width);
  int const wanted = ceil_div(packs, vectors * o.cluster);
  int const team = wanted < warp_size
                       ? int(std::bit_ceil(unsigned(wanted)))
                       : std::min(o.threads, ceil_div(wanted, warp_size) * warp_size);
  int const teams = o.threads / team;
  int const chunks = ceil_div(wanted, team);
  unsigned const blocks = unsigned(ceil_div(s.rows, teams)) * o.cluster;
  row_case const aligned_case = chunks * o.cluster > 1 ? row_case::chunked : row_case::resident;
  return {.needs = ragged ? row_case::ragged : aligned_case,
          .layout = {.rows = s.rows,
                     .cols = s.cols,
                     .chunks = chunks,
                     .cluster_log2 = std::countr_zero(unsigned(o.cluster)),
                     .loads = l2_policy(o.load_eviction),
                     .stores = l2_policy(o.store_eviction),
                     .ahead = {sizeof(T) * s.rows * s.cols, blocks, o.read_ahead_kib}},
          .geometry = {.grid = blocks, .block = dim3(team, teams), .cluster = o.cluster}};
}

/// Launches the one of `kernels`, given in the order of `row_case`, that the rows need.
template <class Kernel, class... Tensors>
void launch_rows(std::array<Kernel, 3> kernels, row_launch const& plan, cudaStream_t stream,
                 Tensors... tensors) {
  tourney::launch_kernel(kernels[int(plan.needs)], plan.geometry, stream, tensors..., plan.layout);
}

}  // namespace streaming
