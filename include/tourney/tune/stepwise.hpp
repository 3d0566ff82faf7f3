#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

namespace tourney::detail {

/// Weighted least squares that takes its columns one at a time from many: orthogonal least squares
/// (Chen, Billings and Luo, 1989). The first column is a constant. A row of weight 0 is left out.
class stepwise_fit {
 public:
  using column = std::vector<double>;

  /// Some weight must be positive.
  stepwise_fit(column target, column const& weights)
      : scales_(weights), residual_(std::move(target)) {
    for (std::size_t row = 0; row < scales_.size(); ++row) {
      scales_[row] = std::sqrt(weights[row]);
      residual_[row] = weights[row] > 0 ? residual_[row] * scales_[row] : 0;
      rows_ += weights[row] > 0 ? 1 : 0;
    }
    leverage_.resize(scales_.size());
    take(step_along(column(scales_.size(), 1)));
  }

  /// Candidates are numbered in the order offered.
  void offer(column const& values) {
    candidate one{scaled(values), 0, 0};
    one.length = dot(one.values, one.values);
    one.unexplained = one.length;
    for (auto const& done : steps_) one.unexplained -= square(dot(one.values, done.direction));
    candidates_.push_back(std::move(one));
  }

  /// Those that were taken stay.
  void withdraw_from(std::size_t first) { candidates_.resize(first); }

  /// Takes the candidate that best predicts rows which are left out one at a time, if it does so by
  /// more than luck would among so many, and by more than `noise`. Says whether it took one.
  bool advance(double noise) {
    constexpr std::size_t shortlist = 12;
    constexpr double luck = 3;
    std::vector<std::pair<double, std::size_t>> gains;
    for (std::size_t at = 0; at < candidates_.size(); ++at) {
      auto const& one = candidates_[at];
      double const along = dot(one.values, residual_);
      if (one.unexplained > 1e-4 * one.length)
        gains.emplace_back(-square(along) / one.unexplained, at);
    }
    auto const end = gains.begin() + std::ptrdiff_t(std::min(shortlist, gains.size()));
    std::partial_sort(gains.begin(), end, gains.end());
    double const floor = rows_ * square(noise);
    double least = (left_out_error({column(scales_.size())}) + floor) * std::exp(-luck / rows_);
    step best;
    std::size_t winner = 0;
    for (auto entry = gains.begin(); entry != end; ++entry) {
      step next = orthogonal(candidates_[entry->second].values);
      if (double const error = left_out_error(next) + floor; error < least) {
        least = error;
        best = std::move(next);
        winner = entry->second;
      }
    }
    if (best.direction.empty()) return false;
    taken_.push_back(winner);
    take(std::move(best));
    return true;
  }

  [[nodiscard]] std::vector<std::size_t> const& taken() const { return taken_; }

  /// The constant, and then the weight of each candidate taken.
  [[nodiscard]] std::vector<double> coefficients() const {
    std::vector<double> found(steps_.size());
    for (std::size_t at = steps_.size(); at-- > 0;) {
      double rest = steps_[at].along;
      for (std::size_t later = at + 1; later < steps_.size(); ++later)
        rest -= steps_[later].parts[at] * found[later];
      found[at] = rest / steps_[at].parts[at];
    }
    return found;
  }

 private:
  struct candidate {
    column values;
    double length;       ///< Squared, as is the next.
    double unexplained;  ///< What the columns taken leave of it.
  };
  struct step {
    column direction{};
    std::vector<double> parts{};  ///< The column, in the directions up to this one.
    double along = 0;             ///< The target, in this direction.
  };

  static double square(double value) { return value * value; }

  static double dot(column const& a, column const& b) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
  }

  [[nodiscard]] column scaled(column values) const {
    for (std::size_t row = 0; row < values.size(); ++row) values[row] *= scales_[row];
    return values;
  }

  [[nodiscard]] step step_along(column values) const {
    return orthogonal(scaled(std::move(values)));
  }

  [[nodiscard]] step orthogonal(column values) const {
    std::vector<double> parts;
    for (auto const& done : steps_) {
      double const part = parts.emplace_back(dot(values, done.direction));
      for (std::size_t row = 0; row < values.size(); ++row)
        values[row] -= part * done.direction[row];
    }
    double const length = parts.emplace_back(std::sqrt(dot(values, values)));
    for (double& value : values) value /= length;
    double const along = dot(values, residual_);
    return {std::move(values), std::move(parts), along};
  }

  /// Allen's PRESS, were that step taken.
  [[nodiscard]] double left_out_error(step const& next) const {
    double total = 0;
    for (std::size_t row = 0; row < residual_.size(); ++row) {
      double const free = 1 - leverage_[row] - square(next.direction[row]);
      if (free < 1e-6) return HUGE_VAL;
      total += square((residual_[row] - next.along * next.direction[row]) / free);
    }
    return total;
  }

  void take(step next) {
    for (std::size_t row = 0; row < residual_.size(); ++row) {
      residual_[row] -= next.along * next.direction[row];
      leverage_[row] += square(next.direction[row]);
    }
    for (auto& one : candidates_) one.unexplained -= square(dot(one.values, next.direction));
    steps_.push_back(std::move(next));
  }

  column scales_;
  column residual_;
  column leverage_;
  double rows_ = 0;
  std::vector<candidate> candidates_;
  std::vector<step> steps_;
  std::vector<std::size_t> taken_;
};

}  // namespace tourney::detail
