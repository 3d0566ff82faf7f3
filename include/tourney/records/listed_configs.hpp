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
#include "tourney/support/json.hpp"

namespace tourney::detail {

inline knob_value read_knob_value(json const& value, std::size_t position) {
  using kind = knob_value::kind;
  if (value.is_boolean()) return {kind::boolean, value.get<bool>() ? 1.0 : 0.0, to_text(value)};
  if (value.is_number()) return {kind::number, value.get<double>(), to_text(value)};
  return {kind::name, static_cast<double>(position),
          value.is_string() ? value.get<std::string>() : to_text(value)};
}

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
                                 std::vector<double> samples) {
  if (time.is_string()) {
    auto const& word = time.get_ref<std::string const&>();
    bool const refused = word.starts_with("Compilation") || word.starts_with("Invalid");
    return failure(refused ? outcome::not_launched : outcome::crashed, word);
  }
  constexpr double old_failure_mark = 1e20;  // Kernel Tuner's, before it had words.
  if (!time.is_number() || time <= 0 || time >= old_failure_mark) {
    return failure(outcome::not_timed, fmt::format("its time is {:.80}", to_text(time)));
  }
  measurement result{.us = time.get<double>() * us_per_unit,
                     .samples = static_cast<int>(samples.size())};
  if (samples.empty()) return result;
  auto const middle = samples.begin() + std::ssize(samples) / 2;
  std::nth_element(samples.begin(), middle, samples.end());
  double const median = *middle;
  for (double& sample : samples) sample = std::abs(sample - median);
  std::nth_element(samples.begin(), middle, samples.end());
  result.spread = median > 0 ? *middle / median : 0;
  return result;
}

/// Gathers another tuner's results. Its space is the configs listed, and a knob's values are those
/// that occur, in ascending order.
class listed_configs {
 public:
  explicit listed_configs(std::vector<std::string> names)
      : names_(std::move(names)), seen_(names_.size()) {
    if (names_.empty()) throw error("it names no knobs");
    search_space::require_within("knobs", names_.size(), search_space::max_knobs);
  }

  [[nodiscard]] std::size_t knob_count() const { return names_.size(); }

  /// `values` has a key for each knob. Of a config listed twice, the first correct result counts.
  void add(json const& values, measurement result) {
    std::vector<level> row;
    for (std::size_t knob = 0; knob < names_.size(); ++knob) {
      auto& seen = seen_[knob];
      row.push_back(seen.try_emplace(values.at(names_[knob]), seen.size()).first->second);
      search_space::require_within("values of " + names_[knob], seen.size(),
                                   search_space::max_values);
    }
    auto const [known, fresh] = rows_.try_emplace(std::move(row), results_.size());
    if (fresh) {
      results_.push_back(std::move(result));
    } else if (result.ok() && !results_[known->second].ok()) {
      results_[known->second] = std::move(result);
    }
  }

  /// Gives `subject` its space. The costs that were added are in units of `seconds_per_unit`.
  landscape finish(workload subject, double seconds_per_unit) && {
    std::vector<knob_info> knobs;
    std::vector<level> table(rows_.size() * names_.size());
    for (std::size_t knob = 0; knob < names_.size(); ++knob) {
      std::vector<knob_value> values;
      std::vector<level> sorted(seen_[knob].size());
      for (auto const& [value, arrival] : seen_[knob]) {
        sorted[arrival] = static_cast<level>(values.size());
        values.push_back(read_knob_value(value, values.size()));
      }
      for (auto const& [row, id] : rows_) table[id * names_.size() + knob] = sorted[row[knob]];
      knobs.push_back({names_[knob], "", std::move(values), true});
    }
    subject.space = search_space(std::move(knobs), std::move(table));
    bool has_costs = false;
    for (auto& result : results_) {
      result.cost_seconds *= seconds_per_unit;
      has_costs = has_costs || result.cost_seconds > 0;
    }
    return {std::move(subject), std::move(results_), has_costs};
  }

 private:
  std::vector<std::string> names_;
  std::vector<std::map<json, level>> seen_;  ///< Per knob, each value's order of arrival.
  std::map<std::vector<level>, std::size_t> rows_;
  std::vector<measurement> results_;
};

/// An attempt's cost: its `overhead`, and its `benchmark` time or else the sum of its samples.
/// Samples alone say too little of what an attempt costs.
inline double listed_cost(double overhead, double benchmark, std::vector<double> const& samples) {
  if (benchmark > 0 || overhead == 0) return overhead + benchmark;
  return std::accumulate(samples.begin(), samples.end(), overhead);
}

}  // namespace tourney::detail
