#pragma once

#include "kernels/matmul/matmul.cuh"

#if __has_include(<cublas_v2.h>)
#include "kernels/peers/cublas.cuh"

template <>
struct tourney::peer<matmul> : peers::cublas_product<family<matmul>> {};
#endif
