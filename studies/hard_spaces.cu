// Whether retrieval helps an LLM where random search does badly, and each variant must be compiled.
// See docs/replication.md.

#include <tourney/tourney.cuh>

#include "kernels/attention/attention_bf16.cuh"
#include "kernels/cub_histogram/cub_histogram.cuh"
#include "kernels/cub_scan/cub_scan.cuh"
#include "kernels/grouped_gemm/grouped_gemm_nk_bf16.cuh"
#include "kernels/matmul/matmul_nk_bf16.cuh"
#include "kernels/matmul_split_k/matmul_split_k_nk_bf16.cuh"
#include "kernels/rms_norm/rms_norm_bf16.cuh"
#include "kernels/softmax/softmax_bf16.cuh"

using namespace tourney;

// Chosen by studies/recorded/large_spaces/plan.md.
using hard_workloads =
    workloads<on<matmul_nk_bf16, "96x3072x4096", "512x4864x2048", "2x2560x3072", "8x2560x2048">,
              on<grouped_gemm_nk_bf16, "32x8192x1408x768", "16x4096x2048x256skew2",
                 "16x4096x2048x1536", "64x16384x2048x1536skew2">,
              on<softmax_bf16, "16384x577", "32x256000", "8192x1500", "128x262144">,
              on<rms_norm_bf16, "16384x384", "8192x896", "16384x576", "2048x5120">,
              on<matmul_split_k_nk_bf16, "32x2880x128">,
              on<attention_bf16, "4x12x12x1024x64causal1">, on<cub_scan_u8, "30000000">,
              on<cub_histogram_u8, "10000000x256">>;

using hard_spaces = study<hard_workloads,
                          arms<random_search, lfbo<>, llm<claude>, then<llm<claude>, lfbo<>>,
                               llm<claude, nearest<3>>, auto_search>,
                          budget{.attempts = 80}, repetitions{3}, on_demand>;

int main(int argc, char** argv) { return tourney::main<hard_spaces>(argc, argv); }
