// Spaces far too large to compile ahead: CUB's own device algorithms, and two of our kernels with
// every value that they can take.

#include <tourney/tourney.cuh>

#include "kernels/cub_histogram/cub_histogram.cuh"
#include "kernels/cub_histogram/peer.cuh"
#include "kernels/cub_reduce/cub_reduce.cuh"
#include "kernels/cub_reduce/peer.cuh"
#include "kernels/cub_scan/cub_scan.cuh"
#include "kernels/cub_scan/peer.cuh"
#include "kernels/matmul/matmul_wide.cuh"
#include "kernels/matmul/peer.cuh"
#include "kernels/softmax/softmax_wide.cuh"

using namespace tourney;

#ifdef TOURNEY_CUBLAS_HEADER
template <>
struct tourney::peer<matmul_wide> : peer<matmul> {};
#endif

using large_spaces =
    study<workloads<on<cub_scan_f32, "67108864">, on<cub_scan_i64, "67108864">,
                    on<cub_scan_u8, "67108864">, on<cub_reduce_f32, "67108864">,
                    on<cub_reduce_i64, "67108864">, on<cub_histogram_u8, "67108864x256">,
                    on<cub_histogram_f32, "67108864x256">, on<matmul_wide, "4096x4096x4096">,
                    on<softmax_wide, "4096x8192">>,
          arms<random_search, lfbo<>, auto_search>, budget{.attempts = 100}, repetitions{5},
          on_demand>;

int main(int argc, char** argv) { return tourney::main<large_spaces>(argc, argv); }
