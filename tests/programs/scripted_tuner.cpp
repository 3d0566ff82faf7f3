// Tunes from C++, on a scripted device. Its argument is the store's folder.

#include <iostream>
#include <tourney/tourney.hpp>

#include "helpers/scripted_device.hpp"

using namespace tourney;

using scripted_study = study<workloads<on<toy, "256">>, arms<random_search>, budget{},
                             repetitions{}, testing::scripted_gpu>;

int main(int argc, char** argv) {
  tuner<scripted_study> const shapes(argc, argv);
  for (tuned const& result : shapes.tune({"toy-4", "toy-100"}, {.store = argv[1]})) {
    std::cout << result.workload << ' ' << result.value << ' ' << result.stored << '\n';
  }
}
