#pragma once

// Everything that needs no CUDA: arms, studies on evaluators of your own, and the `tourney`
// command.

#include "tourney/arms/built_in.hpp"
#include "tourney/arms/labelled.hpp"
#include "tourney/cli/main.hpp"
#include "tourney/tune/tuner.hpp"
#include "tourney/version.hpp"
