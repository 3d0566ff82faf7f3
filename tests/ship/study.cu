// Tunes families.cuh without a GPU, so that there is something to export.

#include <tourney/tourney.cuh>

#define FIRST_OF_PAIR 0  // Every export must carry this.
#include "families.cuh"

using namespace tourney;

struct wider_wins : evaluator {
  measurement measure(workload const& subject, config id, double /*best_us*/) override {
    return {.us = 10.0 - 5 * subject.space.levels(id)[0], .samples = 1};
  }

  std::vector<measurement> compare(workload const& subject, std::span<config const> ids) override {
    std::vector<measurement> results;
    for (config const id : ids) results.push_back(measure(subject, id, 0));
    return results;
  }
};

struct host_gpu {
  static constexpr bool is_device = true;

  template <bool OnDemand, class... Tags>
  static void attach(detail::study_definition& definition) {
    definition.families = {detail::erase_gpu_family<Tags>()...};
    definition.make_evaluator = [] { return std::make_unique<wider_wins>(); };
    definition.evaluator_name = "Host";
  }
};

using host_study = study<workloads<on<scaled, "8x8">, on<bump, "8">, on<counted, "8">>,
                         arms<random_search>, budget{}, repetitions{}, host_gpu>;

int main(int argc, char** argv) { return tourney::main<host_study>(argc, argv); }
