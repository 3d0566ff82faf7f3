#pragma once

#include "kernels/matmul/matmul.cuh"

#ifdef TOURNEY_CUBLAS_HEADER
#include "kernels/peers/cublas.cuh"

template <>
struct tourney::peer<matmul> : peers::cublas_product<family<matmul>> {};
#endif
