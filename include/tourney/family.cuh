#pragma once

// All that a kernel family needs. It includes nothing but CUDA and the standard library.

#include "tourney/family/family.hpp"
#include "tourney/family/space.hpp"
#include "tourney/gpu/launch.cuh"
#include "tourney/gpu/noise.cuh"
#include "tourney/gpu/tensors.cuh"
#include "tourney/gpu/variants.cuh"
