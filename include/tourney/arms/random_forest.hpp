#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "tourney/arms/decision_tree.hpp"

namespace tourney {

/// A classifier of 100 decision trees, each grown on its own bootstrap sample.
class random_forest {
 public:
  static constexpr std::size_t tree_count = 100;

  void fit(search_space const& space, std::span<example const> examples, random_stream& random) {
    trees_.clear();
    while (trees_.size() < tree_count) {
      std::vector<example> sample;
      while (sample.size() < examples.size()) {
        sample.push_back(examples[random.below(examples.size())]);
      }
      trees_.emplace_back(space, std::move(sample), random);
    }
  }

  [[nodiscard]] forecast predict(std::span<level const> levels) const {
    forecast result;
    result.leaves.reserve(trees_.size());
    for (auto const& tree : trees_) {
      result.leaves.push_back(tree.descend(levels, [](std::size_t /*knob*/) {}));
      result.probability += tree.probability(result.leaves.back());
    }
    result.probability /= tree_count;
    return result;
  }

  /// The knobs that one randomly drawn tree splits on, on the way to the config's leaf.
  [[nodiscard]] std::vector<std::size_t> deciding_knobs(std::span<level const> levels,
                                                        random_stream& random) const {
    std::vector<std::size_t> knobs;
    if (trees_.empty()) return knobs;
    static_cast<void>(trees_[random.below(trees_.size())].descend(levels, [&](std::size_t knob) {
      if (std::find(knobs.begin(), knobs.end(), knob) == knobs.end()) knobs.push_back(knob);
    }));
    return knobs;
  }

  [[nodiscard]] static std::string describe() {
    return "random forest of " + std::to_string(tree_count) + " trees, log loss";
  }

 private:
  std::vector<detail::decision_tree> trees_;
};

}  // namespace tourney
