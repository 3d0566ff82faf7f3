#pragma once

#include "kernels/matmul_split_k/matmul_split_k.cuh"

#ifdef TOURNEY_CUBLAS_HEADER
#include "kernels/peers/cublas.cuh"

template <>
struct tourney::peer<matmul_split_k> : peers::cublas_product<family<matmul_split_k>> {};
#endif
