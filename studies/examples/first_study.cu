#include <tourney/tourney.cuh>

#include "own_arm.hpp"
#include "transpose.cuh"

using namespace tourney;

using first_study = study<workloads<on<transpose, "512x512", "4096x4096", "64x100000">>,
                          arms<random_search, hill_climber, auto_search>, budget{.attempts = 12}>;

int main(int argc, char** argv) { return tourney::main<first_study>(argc, argv); }
