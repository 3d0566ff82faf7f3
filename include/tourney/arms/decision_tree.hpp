#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "tourney/arms/surrogate.hpp"

namespace tourney::detail {

/// The weight of each class among some examples.
struct class_weights {
  double good = 0;
  double bad = 0;

  void add(example const& one) { (one.good ? good : bad) += one.weight; }

  /// Of predicting their own shares: their weight times their entropy.
  [[nodiscard]] double log_loss() const {
    if (good <= 0 || bad <= 0) return 0;
    return -good * std::log(good / (good + bad)) - bad * std::log(bad / (good + bad));
  }
};

/// A classification tree over levels, grown until its leaves are pure. Each split is the one with
/// the least log loss among √knobs randomly drawn knobs (Breiman, 2001).
class decision_tree {
 public:
  decision_tree(search_space const& space, std::vector<example> examples, random_stream& random) {
    std::vector<std::span<example>> members{examples};
    for (std::size_t at = 0; at < members.size(); ++at) {
      auto const here = members[at];
      class_weights all;
      for (auto const& one : here) all.add(one);
      node made = all.log_loss() > 0 ? best_split(space, here, all, random) : node{};
      made.probability = all.good > 0 ? all.good / (all.good + all.bad) : 0;
      if (made.splits()) {
        auto const upper = std::stable_partition(here.begin(), here.end(), [&](example const& one) {
          return space.levels(one.id)[made.knob] <= made.threshold;
        });
        made.lower_child = members.size();
        members.emplace_back(here.begin(), upper);
        members.emplace_back(upper, here.end());
      }
      nodes_.push_back(made);
    }
  }

  /// The leaf of a config. Calls `on_split(knob)` at each node on the way.
  template <class OnSplit>
  [[nodiscard]] std::size_t descend(std::span<level const> levels, OnSplit const& on_split) const {
    std::size_t at = 0;
    while (nodes_[at].splits()) {
      auto const& split = nodes_[at];
      on_split(split.knob);
      at = split.lower_child + (levels[split.knob] <= split.threshold ? 0 : 1);
    }
    return at;
  }

  [[nodiscard]] double probability(std::size_t leaf) const { return nodes_[leaf].probability; }

 private:
  struct node {
    std::size_t knob = 0;
    double threshold = -1;
    std::size_t lower_child = 0;  ///< The upper one follows it.
    double probability = 0;

    [[nodiscard]] bool splits() const { return threshold >= 0; }
  };

  using level_weights = std::pair<level, class_weights>;

  /// Only the levels that occur, in order, since a knob may have far more than there are examples.
  static void weigh_levels(search_space const& space, std::span<example const> examples,
                           std::size_t knob, std::vector<level_weights>& by_level) {
    by_level.clear();
    for (auto const& one : examples) {
      level const at = space.levels(one.id)[knob];
      auto place = std::partition_point(by_level.begin(), by_level.end(),
                                        [&](auto const& known) { return known.first < at; });
      if (place == by_level.end() || place->first != at) place = by_level.insert(place, {at, {}});
      place->second.add(one);
    }
  }

  /// Knobs that are constant among the examples do not count towards those drawn.
  static node best_split(search_space const& space, std::span<example const> examples,
                         class_weights all, random_stream& random) {
    std::vector<std::size_t> knobs(space.knobs().size());
    std::iota(knobs.begin(), knobs.end(), std::size_t{0});
    random.shuffle(knobs);
    auto left_to_draw = static_cast<int>(std::sqrt(knobs.size()));
    node best;
    double least = std::numeric_limits<double>::infinity();
    std::vector<level_weights> by_level;
    for (std::size_t const knob : knobs) {
      weigh_levels(space, examples, knob, by_level);
      class_weights lower;
      int present = 0;
      level previous = 0;
      for (auto const& [at, weights] : by_level) {
        auto const [good, bad] = weights;
        if (good + bad == 0) continue;
        class_weights const upper{all.good - lower.good, all.bad - lower.bad};
        if (double const loss = lower.log_loss() + upper.log_loss();
            ++present > 1 && loss < least) {
          least = loss;
          best = {.knob = knob, .threshold = static_cast<double>(previous + at) / 2};
        }
        lower = {lower.good + good, lower.bad + bad};
        previous = at;
      }
      if (present > 1 && --left_to_draw == 0) break;
    }
    return best;
  }

  std::vector<node> nodes_;
};

}  // namespace tourney::detail
