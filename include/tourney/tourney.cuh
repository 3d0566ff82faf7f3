#pragma once

// All that a study on a GPU needs.

#include "tourney/family.cuh"
#include "tourney/gpu/gpu.cuh"
#include "tourney/tourney.hpp"
