// A study with a family, an arm and an evaluator of its own, and no GPU.

#include <tourney/tourney.hpp>

#include "own_arm.hpp"
#include "own_evaluator.hpp"

struct blocks;

template <>
struct tourney::family<blocks> {
  static constexpr tourney::about about{.id = "blocks-{size}"};
  static constexpr tourney::tolerance tolerance{};
  struct shape {
    int size;
  };
  struct variant {
    int block = 1;
  };
  using options = no_options;
  static constexpr tourney::space space{knob<&variant::block, 1, 2, 4, 8, 16, 32>{"its length"}};

  struct buffers {};
  static void declare() {}
  static void reference() {}
  template <variant V>
  static void launch() {}
};

using namespace tourney;
using own_study = study<workloads<on<blocks, "64">>, arms<random_search, hill_climber>,
                        budget{.attempts = 6}, repetitions{2}, cost_model>;

int main(int argc, char** argv) { return tourney::main<own_study>(argc, argv); }
