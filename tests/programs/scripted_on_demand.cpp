// A study on a scripted device whose variants come from tests/compile/scripted_nvcc.

#include <tourney/tourney.hpp>

#include "helpers/big_toy_family.hpp"
#include "helpers/scripted_device.hpp"

using namespace tourney;

using scripted_study =
    study<workloads<on<toy, "256">, on<big_toy, "256">>, arms<random_search, auto_search>,
          budget{.attempts = 20}, repetitions{2}, testing::scripted_gpu, on_demand>;

int main(int argc, char** argv) { return tourney::main<scripted_study>(argc, argv); }
