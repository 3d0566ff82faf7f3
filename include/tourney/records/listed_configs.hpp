#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "tourney/records/landscape.hpp"
#include "tourney/records/space_lister.hpp"
#include "tourney/support/averages.hpp"
#include "tourney/support/json.hpp"

namespace tourney::detail {

/// The numbers under those of `keys` that `object` has, added up.
inline double sum_of_keys(json const& object, std::initializer_list<char const*> keys) {
  double sum = 0;
  for (char const* key : keys) {
    auto const found = object.find(key);
    if (found != object.end() && found->is_number()) sum += std::max(0.0, found->get<double>());
  }
  return sum;
}

/// The raw times under `key`, which tuners may leave out.
inline std::vector<double> samples_at(json const& object, char const* key) {
  std::vector<double> samples;
  if (auto const found = object.find(key); found != object.end()) {
    for (auto const& sample : *found) {
      if (sample.is_number()) samples.push_back(sample);
    }
  }
  return samples;
}

/// `time` is a number of units, or a word for a failure.
inline measurement listed_result(json const& time, double us_per_unit,
                                 std::vector<double> const& samples) {
  if (time.is_string()) {
    auto const& word = time.get_ref<std::string const&>();
    bool const refused = word.starts_with("Compilation") || word.starts_with("Invalid");
    return failure(refused ? outcome::not_launched : outcome::crashed, word);
  }
  constexpr double old_failure_mark = 1e20;  // Kernel Tuner's, before it had words.
  if (!time.is_number() || time <= 0 || time >= old_failure_mark) {
    return failure(outcome::not_timed, fmt::format("its time is {:.80}", to_text(time)));
  }
  return {.us = time.get<double>() * us_per_unit,
          .samples = static_cast<int>(samples.size()),
          .spread = stats::relative_spread(samples)};
}

/// Gathers another tuner's results. Its space is the configs listed.
class listed_configs {
 public:
  explicit listed_configs(std::vector<std::string> names) : configs_(std::move(names)) {}

  [[nodiscard]] std::size_t knob_count() const { return configs_.knob_count(); }

  /// `values` has a key for each knob. Of a config listed twice, the first correct result counts.
  void add(json const& values, measurement result) {
    config const id = configs_.add(values);
    if (id == results_.size()) {
      results_.push_back(std::move(result));
    } else if (result.ok() && !results_[id].ok()) {
      results_[id] = std::move(result);
    }
  }

  /// Gives `subject` its space. The costs that were added are in units of `seconds_per_unit`.
  landscape finish(workload subject, double seconds_per_unit) && {
    subject.space = configs_.space();
    bool has_costs = false;
    for (auto& result : results_) {
      result.cost_seconds *= seconds_per_unit;
      has_costs = has_costs || result.cost_seconds > 0;
    }
    return {std::move(subject), std::move(results_), has_costs};
  }

 private:
  space_lister configs_;
  std::vector<measurement> results_;
};

/// An attempt's cost: its `overhead`, and its `benchmark` time or else the sum of its samples.
/// Samples alone say too little of what an attempt costs.
inline double listed_cost(double overhead, double benchmark, std::vector<double> const& samples) {
  if (benchmark > 0 || overhead == 0) return overhead + benchmark;
  return std::accumulate(samples.begin(), samples.end(), overhead);
}

}  // namespace tourney::detail
