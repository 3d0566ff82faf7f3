// A `tourney` command that also knows the examples' policies. It needs no CUDA.

#include <tourney/tourney.hpp>

#include "own_arm.hpp"
#include "own_embedder.hpp"
#include "own_provider.hpp"
#include "own_retriever.hpp"
#include "own_statistic.hpp"
#include "own_surrogate.hpp"

using namespace tourney;

using close_auto = labelled<"close_auto", auto_with<close_shapes, auto_options{.seeds_each = 2}>>;
using eager_lfbo = labelled<"eager_lfbo", lfbo<random_forest, lfbo_options{.initial_configs = 5}>>;
using sharing_lfbo = labelled<"sharing_lfbo", lfbo<shared_values>>;
using piped_llm = labelled<"piped_llm", llm<piped_model>>;

int main(int argc, char** argv) {
  return tool_main<hill_climber, close_auto, eager_lfbo, sharing_lfbo, piped_llm, paired<sign_test>,
                   knob_names>(argc, argv);
}
