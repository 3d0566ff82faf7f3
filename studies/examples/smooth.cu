// A plain kernel, whose knobs are macros: the mean of each point's neighbours in its row.
constexpr int radius = 8;

__global__ void smooth(float* out, float const* in, int rows, int cols) {
  int const row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  float const* const line = in + size_t(row) * cols;
  for (int item = 0; item < items; ++item) {
    int const col = (blockIdx.x * items + item) * blockDim.x + threadIdx.x;
    if (col >= cols) return;
    float sum = 0;
#if unrolled
#pragma unroll
#else
#pragma unroll 1
#endif
    for (int at = -radius; at <= radius; ++at) sum += line[min(max(col + at, 0), cols - 1)];
    out[size_t(row) * cols + col] = sum / (2 * radius + 1);
  }
}

__global__ void smooth_plainly(float* out, float const* in, int rows, int cols) {
  int const row = blockIdx.y * blockDim.y + threadIdx.y;
  int const col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows || col >= cols) return;
  double sum = 0;
  for (int at = col - radius; at <= col + radius; ++at)
    sum += in[size_t(row) * cols + min(max(at, 0), cols - 1)];
  out[size_t(row) * cols + col] = sum / (2 * radius + 1);
}
