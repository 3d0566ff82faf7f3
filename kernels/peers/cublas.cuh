#pragma once

#include TOURNEY_CUBLAS_HEADER  // The cublas_v2.h that tools/cmake/peers.cmake found.

#include <string>
#include <tourney/family.cuh>

#include "kernels/peers/library.hpp"

namespace peers {

/// Row-major C = A · B, accumulated in fp32, for `batches` products that lie one after another.
struct gemm {
  cudaDataType type;
  int m, k, n;
  void const* a;
  void const* b;
  void* c;
  int batches = 1;
};

class cublas {
 public:
  static tourney::launcher prepare(gemm const& product, tourney::scratch& workspace) {
    static cublas const loaded;
    void* const memory = workspace.take<char>(workspace_bytes);
    return [=](cudaStream_t stream) { loaded.multiply(product, memory, stream); };
  }

 private:
  static constexpr std::size_t workspace_bytes = 32 << 20;  // As NVIDIA recommends for Hopper.

  // In C++ the header overloads this name, so decltype cannot give its type.
  using batched_gemm = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int,
                                      int, int, void const*, void const*, cudaDataType, int,
                                      long long, void const*, cudaDataType, int, long long,
                                      void const*, void*, cudaDataType, int, long long, int,
                                      cublasComputeType_t, cublasGemmAlgo_t);

  cublas() { call<decltype(cublasCreate_v2)>("cublasCreate_v2", &handle_); }

  template <class Function, class... Arguments>
  void call(char const* name, Arguments... arguments) const {
    cublasStatus_t const status = library_.find<Function>(name)(arguments...);
    if (status == CUBLAS_STATUS_SUCCESS) return;
    auto* const describe = library_.find<decltype(cublasGetStatusString)>("cublasGetStatusString");
    throw tourney::error(std::string(name) + ": " + describe(status));
  }

  // cuBLAS is column-major, so it computes Cᵀ = Bᵀ · Aᵀ.
  void multiply(gemm const& p, void* workspace, cudaStream_t stream) const {
    float const one = 1;
    float const zero = 0;
    call<decltype(cublasSetStream_v2)>("cublasSetStream_v2", handle_, stream);
    call<decltype(cublasSetWorkspace_v2)>("cublasSetWorkspace_v2", handle_, workspace,
                                          workspace_bytes);
    call<batched_gemm>("cublasGemmStridedBatchedEx", handle_, CUBLAS_OP_N, CUBLAS_OP_N, p.n, p.m,
                       p.k, &one, p.b, p.type, p.n, 1LL * p.k * p.n, p.a, p.type, p.k,
                       1LL * p.m * p.k, &zero, p.c, p.type, p.n, 1LL * p.m * p.n, p.batches,
                       CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  }

  library library_{"libcublas.so." + std::to_string(CUBLAS_VER_MAJOR)};
  cublasHandle_t handle_ = nullptr;
};

/// The peer of a family that computes one fp16 product.
template <class Family>
struct cublas_product {
  static constexpr char const* name = "cuBLAS";

  static tourney::launcher prepare(typename Family::shape s, typename Family::buffers data,
                                   tourney::scratch& workspace) {
    gemm const product{CUDA_R_16F, s.m, s.k, s.n, data.a, data.b, data.c};
    return cublas::prepare(product, workspace);
  }
};

}  // namespace peers
