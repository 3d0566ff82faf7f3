#pragma once

#include <tourney/family.cuh>

TOURNEY_EMBED_SOURCE(transpose_source);

template <int Tile, bool Padded>
__global__ void transpose_tiles(float const* in, float* out, int rows, int cols) {
  __shared__ float tile[Tile][Tile + Padded];
  int const top = blockIdx.y * Tile;
  int const left = blockIdx.x * Tile;
  int const x = threadIdx.x;
  for (int y = threadIdx.y; y < Tile; y += blockDim.y) {
    if (top + y < rows && left + x < cols) tile[y][x] = in[size_t(top + y) * cols + left + x];
  }
  __syncthreads();
  for (int y = threadIdx.y; y < Tile; y += blockDim.y) {
    if (left + y < cols && top + x < rows) out[size_t(left + y) * rows + top + x] = tile[x][y];
  }
}

struct transpose;

template <>
struct tourney::family<transpose> {
  static constexpr tourney::about about{.id = "transpose-{rows}x{cols}",
                                        .summary = "Transposes a row-major matrix",
                                        .types = "fp32",
                                        .source = transpose_source};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 0, .worst = 0};

  struct shape {
    int rows, cols;
  };
  struct variant {  // Template arguments. The initializers are the default config.
    int tile = 32;
    bool padded = true;
  };
  struct options {  // Chosen at launch.
    int block_rows = 8;
  };
  static constexpr tourney::space space{
      knob<&variant::tile, 16, 32, 64>{"side of the tile that a block transposes"},
      knob<&variant::padded, false, true>{"pad shared memory against bank conflicts"},
      knob<&options::block_rows, 1, 2, 4, 8, 16, 32>{"rows of threads in a block"},
      rule{"rows <= 65535 * tile", [](shape s, variant v) { return s.rows <= 65535 * v.tile; }},
      rule{"block_rows <= tile and tile * block_rows <= 1024", [](variant v, options o) {
             return o.block_rows <= v.tile && v.tile * o.block_rows <= 1024;
           }}};

  struct buffers {
    float const* in;
    float* out;
  };
  static buffers declare(shape s, tensors& make) {
    return {make.input<float>("in", {s.rows, s.cols}), make.output<float>("out", {s.cols, s.rows})};
  }

  static void reference(shape s, buffers b, expected& results) {
    float* out = results.of(b.out);
    for_each_index(size_t(s.rows) * s.cols,
                   [=] __device__(size_t i) { out[i % s.cols * s.rows + i / s.cols] = b.in[i]; });
  }

  template <variant V>
  static void launch(shape s, options o, buffers b, cudaStream_t stream) {
    launch_kernel(transpose_tiles<V.tile, V.padded>,
                  {.grid = dim3(ceil_div(s.cols, V.tile), ceil_div(s.rows, V.tile)),
                   .block = dim3(V.tile, o.block_rows)},
                  stream, b.in, b.out, s.rows, s.cols);
  }
};
