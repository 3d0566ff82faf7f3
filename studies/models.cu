// The shapes that real models run, in their types and layouts. See docs/models.md.

#include <tourney/tourney.cuh>

#include "kernels/attention/attention_bf16.cuh"
#include "kernels/attention_decode/attention_decode_bf16.cuh"
#include "kernels/fp8_attention/fp8_attention_gqa.cuh"
#include "kernels/gdn_fwd_h/gdn_fwd_h_large.cuh"
#include "kernels/grouped_gemm/grouped_gemm_nk_bf16.cuh"
#include "kernels/mamba2_chunk_scan/mamba2_chunk_scan_large_bf16.cuh"
#include "kernels/matmul/matmul_nk_bf16.cuh"
#include "kernels/matmul_split_k/matmul_split_k_nk_bf16.cuh"
#include "kernels/rms_norm/rms_norm_bf16.cuh"
#include "kernels/rope/rope_bf16.cuh"
#include "kernels/softmax/softmax_bf16.cuh"
#include "kernels/softmax/softmax_f32.cuh"
#include "kernels/swiglu/swiglu_bf16.cuh"

using namespace tourney;

// clang-format off
using model_workloads = workloads<
    on<matmul_nk_bf16,
       "1x4096x6144",      // Llama 3 8B: QKV, decode
       "16x4096x28672",    // Llama 3 8B: gate and up, decode
       "32x14336x4096",    // Llama 3 8B: down, decode
       "64x8192x10240",    // Llama 3 70B: QKV, decode
       "8x4096x151936",    // Qwen3 8B: output head, decode
       "4096x4096x28672",  // Llama 3 8B: gate and up, prefill
       "2048x28672x8192",  // Llama 3 70B: down, prefill
       "1000x2880x5120">,  // gpt-oss: QKV, ragged prefill
    on<matmul_split_k_nk_bf16,
       "16x7168x256",   // DeepSeek-V3: router
       "64x2048x128">,  // Qwen3 30B-A3B: router
    on<grouped_gemm_nk_bf16,
       "128x32768x2048x1536", "128x32768x2048x1536skew2",  // Qwen3 30B-A3B: prefill
       "128x512x768x2048", "128x512x768x2048skew2",        // Qwen3 30B-A3B: decode
       "512x40960x2048x1024", "512x40960x2048x1024skew2",  // Qwen3-Next 80B: prefill
       "8x8192x4096x28672", "8x8192x4096x28672skew2">,     // Mixtral 8x7B: prefill
    on<attention_bf16,
       "1x32x8x2048x128causal1",  // Llama 3 8B
       "2x64x8x8192x128causal1",  // Llama 3 70B
       "1x64x8x4096x64causal1">,  // gpt-oss, without its sinks
    on<attention_decode_bf16, "32x32x8x4096x128">,  // Llama 3 8B
    on<fp8_attention_gqa,
       "2x64x8x8192x128causal1",    // Llama 3 70B
       "1x32x4x16384x128causal1">,  // Qwen3 30B-A3B
    on<softmax_bf16,
       "8192x50257",    // GPT-2's vocabulary
       "4096x128256">,  // Llama 3's
    on<softmax_f32, "64x151936">,  // Qwen3's, in sampling
    on<rms_norm_bf16,
       "16384x4096",   // Llama 3 8B: prefill
       "32x7168",      // DeepSeek-V3: decode
       "131072x128">,  // Qwen3: each head's query
    on<swiglu_bf16, "4096x14336">,                             // Llama 3 8B
    on<rope_bf16, "1x32x8x8192x128">,                          // Llama 3 8B
    on<gdn_fwd_h_large, "b1h32k16s8192d128ds128c64">,          // Qwen3-Next 80B
    on<mamba2_chunk_scan_large_bf16, "b8h80s4096ds128c256">>;  // Mamba-2 2.7B
// clang-format on

using models = study<model_workloads, arms<random_search, lfbo<>, auto_search>,
                     budget{.attempts = 120}, repetitions{5}, on_demand>;

int main(int argc, char** argv) { return tourney::main<models>(argc, argv); }
