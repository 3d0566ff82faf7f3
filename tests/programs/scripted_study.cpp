// A whole study program, worker process included, on a scripted device.

#include <tourney/tourney.hpp>

#include "helpers/scripted_device.hpp"

using namespace tourney;

using scripted_study = study<workloads<on<toy, "256", "512", "1024">>,
                             arms<random_search, lfbo<>, llm<claude>, then<llm<claude>, lfbo<>>,
                                  llm<claude, nearest<3>>, labelled<"random_again", random_search>>,
                             budget{.attempts = 40}, repetitions{2}, testing::scripted_gpu>;

int main(int argc, char** argv) { return tourney::main<scripted_study>(argc, argv); }
