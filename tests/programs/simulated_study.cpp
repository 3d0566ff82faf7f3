// A study on a cost model with tiles and waves, whose times are up to 1% off.

#include <tourney/tourney.hpp>

#include "helpers/tiled_family.hpp"

using namespace tourney;

class simulator : public evaluator {
 public:
  static constexpr char const* name = "Simulated GPU";

  int multiprocessors() override { return family<tiled>::multiprocessors; }

  measurement measure(workload const& subject, config id, double /*best_us*/) override {
    auto const chosen = detail::setting_at<tiled>(subject.space.levels(id));
    double const us =
        family<tiled>::simulated_us(detail::parse_shape<tiled>(subject.id), chosen, chosen);
    return {.us = us * (0.99 + 0.02 * noise_.uniform()), .samples = 1};
  }

  std::vector<measurement> compare(workload const& subject, std::span<config const> ids) override {
    std::vector<measurement> results;
    for (config const id : ids) results.push_back(measure(subject, id, 0));
    return results;
  }

 private:
  random_stream noise_{1};
};

using simulated_study = study<workloads<on<tiled, "1024x1024x1024">>, arms<random_search>, budget{},
                              repetitions{}, simulator>;

int main(int argc, char** argv) { return tourney::main<simulated_study>(argc, argv); }
