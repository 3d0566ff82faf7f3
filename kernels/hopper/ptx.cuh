#pragma once

#include <cuda_runtime.h>

#include <cstdint>

/// The text of an `asm` statement that needs sm_90a. Any other target gets a trap in its place, so
/// that a Hopper kernel can be part of a build for several architectures. `require_sm_90a` keeps
/// that from being launched.
#if defined(__CUDA_ARCH__) && !defined(__CUDA_ARCH_FEAT_SM90_ALL)
#define HOPPER_TARGET false
#define HOPPER_PTX(text) "trap;"
#else
#define HOPPER_TARGET true
#define HOPPER_PTX(text) text
#endif
