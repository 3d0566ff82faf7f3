#pragma once

// The host side of kernels/streaming/rows.cuh: launch-time knobs, and the teams that they give.

#include <algorithm>
#include <bit>
#include <tourney/family.cuh>
#include <type_traits>

#include "kernels/streaming/residency.cuh"
#include "kernels/streaming/rows.cuh"

namespace streaming {

struct row_shape {
  int rows, cols;
};

struct row_options {
  using layout = row_layout;
  static constexpr int alignment = layout::alignment;

  int threads = 512;
  int resident_threads = no_thread_limit;
  bool cluster = false;
  eviction load_eviction = eviction::first;
  eviction store_eviction = eviction::normal;
  int read_ahead_kib = 0;
};

/// All that the kernels can do, with defaults for long rows.
struct full_row_options {
  using layout = full_row_layout;

  int alignment = 128;
  int threads = 384;
  int resident_threads = no_thread_limit;
  bool cluster = has_clusters;
  eviction load_eviction = eviction::normal;
  eviction store_eviction = eviction::normal;
  int read_ahead_kib = 1024;
};

/// The numeric knobs of a row family, with few enough values to sweep.
struct few_values {
  using options = row_options;
  template <auto Field>
  using vectors = tourney::knob<Field, 1, 2, 4, 8, 16>;
  using threads = tourney::knob<&row_options::threads, 64, 128, 256, 512, 1024>;
  using resident_threads =
      tourney::knob<&row_options::resident_threads, 512, 1024, no_thread_limit>;
  using read_ahead_kib = tourney::knob<&row_options::read_ahead_kib, 0, 1024, 4096>;
};

/// The same knobs with every value, for a family that is compiled on demand.
template <class Options>
struct all_values {
  using options = Options;
  template <auto Field>
  using vectors = tourney::knob_range<Field, 1, 32>;
  using threads = all_threads<Options>;
  using resident_threads = all_resident_threads<Options>;
  using read_ahead_kib = all_read_aheads<Options>;
};

/// The space of a row family: its own `parts`, and the knobs and rules that all share.
template <class T, class Variant, class Values = few_values, class... Parts>
constexpr auto row_space(Parts... parts) {
  using tourney::knob;
  using tourney::rule;
  using options = typename Values::options;
  return tourney::space{
      typename Values::template vectors<&Variant::vectors>{
          "16-byte loads that a thread holds in registers. A row gets as many threads as it then "
          "needs, up to a block or a cluster; what they cannot hold is read twice"},
      parts...,
      typename Values::threads{"most threads in a block; rows that need fewer share one"},
      typename Values::resident_threads{
          "most threads on an SM at once; fewer keep DRAM accesses closer to address order"},
      knob<&options::cluster, false, true>{
          options::layout::largest_cluster == 8
              ? "spread a row that one block cannot hold over a cluster of up to 8 blocks"
              : "spread a row that one block cannot hold over a cluster of up to 16 blocks"},
      knob<&options::load_eviction, eviction::normal, eviction::first>{
          "L2 eviction priority of the input"},
      knob<&options::store_eviction, eviction::normal, eviction::first>{
          "L2 eviction priority of the output"},
      typename Values::read_ahead_kib{
          "how far ahead of its own input a block prefetches into L2; 0 for no prefetch"},
      rule{"rows <= 2^30 and cols <= 2^22",
           [](row_shape s) { return s.rows <= 1 << 30 && s.cols <= 1 << 22; }},
      rule{"threads <= resident_threads",
           [](options o) { return o.threads <= o.resident_threads; }},
      rule{sizeof(T) == 2 ? "cluster needs threads * vectors * 8 < cols"
                          : "cluster needs threads * vectors * 4 < cols",
           [](row_shape s, Variant v, options o) {
             return !o.cluster || o.threads * v.vectors * pack<T>::size < s.cols;
           }},
      rule{"cluster needs a build for sm_90 and later only",
           [](options o) { return !o.cluster || has_clusters; }},
      rule{"read_ahead_kib * 1024 < the bytes of x", [](row_shape s, options o) {
             return o.read_ahead_kib * 1024ULL < sizeof(T) * s.rows * s.cols;
           }}};
}

/// The space of a row family with `full_row_options`.
template <class T, class Variant, class... Parts>
constexpr auto full_row_space(Parts... parts) {
  using options = full_row_options;
  return row_space<T, Variant, all_values<options>>(
      parts...,
      tourney::knob<&options::alignment, 16, 32, 128>{
          "bytes to which a team rounds down the start of its row, so that warps move whole "
          "sectors or lines"},
      tourney::rule{"alignment is 16, or does not divide the bytes of a row",
                    [](row_shape s, options o) {
                      return o.alignment == 16 || sizeof(T) * s.cols % o.alignment != 0;
                    }},
      tourney::rule{
          "vectors is at most the 16-byte packs in a row",
          [](row_shape s, Variant v) { return (v.vectors - 1) * pack<T>::size < s.cols; }},
      residency_rule<options>());
}

/// Forms the teams, and launches the one of `kernels`, in the order of `row_case`, that they need.
template <class T, class Kernel, class Options, class... Tensors>
void launch_rows(std::array<Kernel, 3> kernels, row_shape s, Options o, int vectors,
                 cudaStream_t stream, Tensors... tensors) {
  using tourney::ceil_div;
  constexpr int width = pack<T>::size;
  constexpr int largest_cluster = Options::layout::largest_cluster;
  int const lead = o.alignment / sizeof(T);
  bool const ragged = s.cols % lead != 0;
  int const packs = ceil_div(s.cols + (ragged ? lead - 1 : 0), width);
  auto const power_of_two = [](int least) { return int(std::bit_ceil(unsigned(least))); };
  int const cluster =
      o.cluster ? std::min(largest_cluster, power_of_two(ceil_div(packs, vectors * o.threads))) : 1;
  int const wanted = ceil_div(packs, vectors * cluster);
  int const team = wanted < warp_size
                       ? power_of_two(wanted)
                       : std::min(o.threads, ceil_div(wanted, warp_size) * warp_size);
  int const teams = o.threads / team;
  int const chunks = ceil_div(wanted, team);
  unsigned const blocks = unsigned(ceil_div(s.rows, teams)) * cluster;

  typename Options::layout layout{
      row_layout{.rows = s.rows,
                 .cols = s.cols,
                 .chunks = chunks,
                 .cluster_log2 = std::countr_zero(unsigned(cluster)),
                 .loads = l2_policy(o.load_eviction),
                 .stores = l2_policy(o.store_eviction),
                 .ahead = {sizeof(T) * s.rows * s.cols, blocks, o.read_ahead_kib}}};
  if constexpr (std::is_same_v<Options, full_row_options>) layout.alignment = o.alignment;

  row_case const aligned_case = chunks * cluster > 1 ? row_case::chunked : row_case::resident;
  launch_limited(kernels[int(ragged ? row_case::ragged : aligned_case)],
                 {.grid = blocks, .block = dim3(team, teams), .cluster = cluster},
                 o.resident_threads, stream, tensors..., layout);
}

}  // namespace streaming
