#pragma once

// All that a kernel family needs. It includes nothing but CUDA and the standard library.

#include "tourney/family/family.hpp"
#include "tourney/family/launch.cuh"
#include "tourney/family/noise.cuh"
#include "tourney/family/space.hpp"
#include "tourney/family/tensors.cuh"
#include "tourney/family/variants.cuh"
