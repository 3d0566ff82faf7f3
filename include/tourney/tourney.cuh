#pragma once

// All that a study on a GPU needs.

#include "tourney/family.cuh"
#include "tourney/study/gpu.cuh"
#include "tourney/tourney.hpp"
