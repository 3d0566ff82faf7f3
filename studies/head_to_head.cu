// The 33 workloads of the published study, tuned by its four arms and by three more.

#include <tourney/tourney.cuh>

#include "kernels/attention/attention.cuh"
#include "kernels/attention/peer.cuh"
#include "kernels/fp8_attention/fp8_attention.cuh"
#include "kernels/fp8_attention/peer.cuh"
#include "kernels/gdn_fwd_h/gdn_fwd_h.cuh"
#include "kernels/grouped_gemm/grouped_gemm.cuh"
#include "kernels/grouped_gemm/peer.cuh"
#include "kernels/mamba2_chunk_scan/mamba2_chunk_scan.cuh"
#include "kernels/matmul/matmul.cuh"
#include "kernels/matmul/peer.cuh"
#include "kernels/matmul_split_k/matmul_split_k.cuh"
#include "kernels/matmul_split_k/peer.cuh"
#include "kernels/rms_norm/rms_norm.cuh"
#include "kernels/rope/rope.cuh"
#include "kernels/softmax/softmax.cuh"
#include "kernels/swiglu/swiglu.cuh"

using namespace tourney;

using head_to_head =
    study<workloads<on<matmul, "1024x1024x1024", "4096x4096x4096", "8192x8192x8192">,
                    on<matmul_split_k, "64x1024x64", "64x16384x64", "64x65536x64">,
                    on<attention, "2x8x512x64", "2x8x4096x64", "2x8x8192x64">,
                    on<fp8_attention, "2x4x512x64", "2x4x2048x64", "2x4x8192x64">,
                    on<grouped_gemm, "g2m1024", "g4m512", "g8m512">,
                    on<swiglu, "2048x2048", "4096x4096", "8192x8192">,
                    on<softmax, "4096x1024", "4096x8192", "4096x32768">,
                    on<rms_norm, "4096x1024", "4096x8192", "4096x32768">,
                    on<rope, "1x4x2x512x128", "1x4x2x2048x128", "1x4x2x8192x128">,
                    on<gdn_fwd_h, "b1h4s2048ds128", "b1h4s4096ds64", "b1h4s8192ds128">,
                    on<mamba2_chunk_scan, "b1h4s2048ds128", "b1h4s4096ds256", "b1h4s8192ds256">>,
          arms<random_search, lfbo<>, llm<claude>, then<llm<claude>, lfbo<>>,
               llm<claude, nearest<3>>, rag_seeded_lfbo<>, auto_search>,
          budget{.attempts = 80}, repetitions{5}>;

int main(int argc, char** argv) { return tourney::main<head_to_head>(argc, argv); }
