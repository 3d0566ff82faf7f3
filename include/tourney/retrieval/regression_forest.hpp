#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tourney/search/knobs.hpp"
#include "tourney/support/random.hpp"

namespace tourney::detail {

struct valued_point {
  point levels;
  float value = 0;
};

/// Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006). They fit 20 points or 20,000 with
/// the same settings, and never split on a knob that is the same in all of them.
class regression_forest {
 public:
  regression_forest() = default;

  /// There must be a row. Of very many, each tree takes a sample.
  regression_forest(std::span<valued_point const> rows, random_stream& random) {
    constexpr std::size_t trees = 16;
    constexpr std::size_t most_rows = 4096;
    std::vector<valued_point const*> order;
    for (auto const& row : rows) order.push_back(&row);
    while (roots_.size() < trees) {
      random.shuffle(order);
      roots_.push_back(nodes_.size());
      grow(std::span(order).first(std::min(order.size(), most_rows)), random);
    }
  }

  [[nodiscard]] float predict(std::span<level const> levels) const {
    float sum = 0;
    for (std::size_t at : roots_) {
      while (nodes_[at].lower_child != 0) {
        at = nodes_[at].lower_child + (levels[nodes_[at].knob] <= nodes_[at].threshold ? 0 : 1);
      }
      sum += nodes_[at].mean;
    }
    return sum / static_cast<float>(roots_.size());
  }

 private:
  using row_span = std::span<valued_point const*>;

  struct node {
    float mean = 0;
    std::uint32_t lower_child = 0;  ///< 0 in a leaf. The upper one follows it.
    std::uint16_t knob = 0;
    level threshold = 0;
  };

  void grow(row_span all, random_stream& random) {
    std::size_t const root = nodes_.size();
    std::vector<row_span> members{all};
    for (std::size_t at = 0; at < members.size(); ++at) {
      row_span const here = members[at];
      node& made = nodes_.emplace_back();
      for (auto const* row : here) made.mean += row->value / static_cast<float>(here.size());
      if (!choose_split(here, made, random)) continue;
      auto const upper = std::stable_partition(here.begin(), here.end(), [&](auto const* row) {
        return row->levels[made.knob] <= made.threshold;
      });
      made.lower_child = static_cast<std::uint32_t>(root + members.size());
      members.emplace_back(here.begin(), upper);
      members.emplace_back(upper, here.end());
    }
  }

  /// Of one random threshold for each knob, the one that explains the most variance.
  static bool choose_split(row_span rows, node& made, random_stream& random) {
    double most = 1e-9;
    bool splits = false;
    for (std::size_t knob = 0; rows.size() > 1 && knob < rows[0]->levels.size(); ++knob) {
      auto const [low, high] = std::minmax_element(rows.begin(), rows.end(), [&](auto* a, auto* b) {
        return a->levels[knob] < b->levels[knob];
      });
      std::size_t const span = (*high)->levels[knob] - (*low)->levels[knob];
      if (span == 0) continue;
      auto const threshold = static_cast<level>((*low)->levels[knob] + random.below(span));
      double count = 0;
      double excess = 0;
      for (auto const* row : rows) {
        if (row->levels[knob] > threshold) continue;
        ++count;
        excess += row->value - made.mean;
      }
      // Among knobs that explain about as much, chance decides, so that the trees differ.
      double const gain =
          excess * excess / count / (double(rows.size()) - count) * (1 + random.uniform());
      if (gain <= most) continue;
      most = gain;
      made.knob = static_cast<std::uint16_t>(knob);
      made.threshold = threshold;
      splits = true;
    }
    return splits;
  }

  std::vector<node> nodes_;
  std::vector<std::size_t> roots_;
};

}  // namespace tourney::detail
