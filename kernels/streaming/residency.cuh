#pragma once

#include <bit>
#include <cstddef>
#include <tourney/family.cuh>

namespace streaming {

inline constexpr int no_thread_limit = 2048;

/// Every value of the knobs that the streaming kernels share, for families compiled on demand.
template <class Options>
using all_threads = tourney::knob_range<&Options::threads, 32, 1024, 32>;
template <class Options>
using all_resident_threads =
    tourney::knob_range<&Options::resident_threads, 32, no_thread_limit, 32>;
template <class Options>
using all_read_aheads = tourney::knob_range<&Options::read_ahead_kib, 0, 16384, 256>;

/// `launch_limited` shares out 32 KiB, of which each block needs up to 1.5.
template <class Options>
constexpr auto residency_rule() {
  return tourney::rule{
      "resident_threads is 2048, or at most 21 * threads rounded down to a power of two",
      [](Options o) {
        return o.resident_threads == no_thread_limit ||
               o.resident_threads <= 21 * int(std::bit_floor(unsigned(o.threads)));
      }};
}

/// Launches with at most `resident_threads` on each SM. Fewer loads are then in flight, and DRAM
/// sees them closer to address order. The limit comes from sharing out a small carve-out of shared
/// memory, which leaves L1 nearly whole.
template <class Kernel, class... Arguments>
void launch_limited(Kernel* kernel, tourney::geometry size, int resident_threads,
                    cudaStream_t stream, Arguments const&... arguments) {
  using tourney::check_cuda;
  constexpr int carve_out = 32 * 1024;
  constexpr int reserved_per_block = 1024;
  constexpr int granule = 128;

  if (resident_threads >= no_thread_limit) {
    return tourney::launch_kernel(kernel, size, stream, arguments...);
  }
  int device = 0;
  int capacity = 0;
  cudaFuncAttributes attributes{};
  check_cuda(cudaGetDevice(&device), "finding the device");
  check_cuda(cudaDeviceGetAttribute(&capacity, cudaDevAttrMaxSharedMemoryPerMultiprocessor, device),
             "sizing shared memory");
  check_cuda(cudaFuncGetAttributes(&attributes, kernel), "sizing the kernel");
  int const blocks = resident_threads / (tourney::ceil_div(size.block.x * size.block.y, 32) * 32);
  size.shared_bytes =
      carve_out / blocks / granule * granule - reserved_per_block - attributes.sharedSizeBytes;
  size.attribute.id = cudaLaunchAttributePreferredSharedMemoryCarveout;
  size.attribute.val.sharedMemCarveout = carve_out * 100 / capacity;
  tourney::launch_kernel(kernel, size, stream, arguments...);
}

}  // namespace streaming
