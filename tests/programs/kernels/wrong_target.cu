// Built for sm_90 without the `a`, where every Hopper kernel is a trap.

#include "kernels/attention/attention.cuh"
#include "kernels/gdn_fwd_h/gdn_fwd_h.cuh"
#include "kernels/grouped_gemm/grouped_gemm.cuh"
#include "kernels/mamba2_chunk_scan/mamba2_chunk_scan.cuh"
#include "kernels/matmul/matmul.cuh"
#include "kernels/matmul_split_k/matmul_split_k.cuh"
#include "programs/kernels/harness.cuh"

using namespace harness;

template <class Tag>
void is_refused(typename family<Tag>::shape size) {
  memory space;
  auto const data = family<Tag>::declare(size, space);
  std::string const refusal = refusal_of([&] { prepare<Tag>(size, {}, data, space); });
  expect(refusal.find("build with -arch=sm_90a") != std::string::npos,
         family<Tag>::about.id + (": " + refusal));
}

int main() {
  is_refused<attention>({1, 1, 256, 64});
  is_refused<gdn_fwd_h>({1, 1, 256, 64});
  is_refused<grouped_gemm>({2, 64});
  is_refused<mamba2_chunk_scan>({1, 1, 256, 128});
  is_refused<matmul>({256, 256, 256});
  is_refused<matmul_split_k>({64, 4096, 64});
  return failed;
}
