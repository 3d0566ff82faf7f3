#pragma once

// Slow to compile: include it from .ipp files only.

#include <map>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "tourney/records/landscape.hpp"
#include "tourney/records/listed_values.hpp"
#include "tourney/records/space_lister.hpp"

namespace tourney::detail {

/// Another tuner's results, whose objectives need not be the time that is replayed.
struct listed_landscape {
  landscape recorded;
  std::vector<std::string> objectives{};
  std::string time_name{};
};

/// Gathers another tuner's results. Its space is the configs listed.
class listed_configs {
 public:
  explicit listed_configs(std::vector<std::string> const& names) : names_(names), configs_(names) {}

  [[nodiscard]] std::size_t knob_count() const { return names_.size(); }

  /// `values` has a key for each knob. Of a config listed twice, the first failure counts, since a
  /// kernel that fails only at times is wrong; otherwise the first result does.
  void add(json const& values, measurement result) {
    json plain = json::object();
    for (auto const& name : names_) plain[name] = plain_value(name, values.at(name));
    config const id = configs_.add(plain);
    if (id == results_.size()) {
      results_.push_back(std::move(result));
    } else if (!result.ok() && results_[id].ok()) {
      results_[id] = std::move(result);
    }
  }

  /// Gives `subject` its space. The costs that were added are in units of `seconds_per_unit`.
  landscape finish(workload subject, double seconds_per_unit) && {
    subject.space = configs_.space();
    bool has_costs = false;
    for (auto& result : results_) {
      result.cost_seconds *= seconds_per_unit;
      result.compile_seconds =
          std::min(result.compile_seconds * seconds_per_unit, result.cost_seconds);
      has_costs = has_costs || result.cost_seconds > 0;
    }
    return {std::move(subject), std::move(results_), has_costs};
  }

 private:
  /// KTT may quote a knob's numbers. Two strings stay two values, though: "1.1" and "1.10".
  json plain_value(std::string const& knob, json const& value) {
    json plain = unquoted(value);
    if (plain.type() == value.type()) return plain;
    return spellings_[knob].try_emplace(plain, value).first->second == value ? plain : value;
  }

  std::vector<std::string> names_;
  space_lister configs_;
  std::map<std::string, std::map<json, json>> spellings_;  ///< By knob and number, the first.
  std::vector<measurement> results_;
};

/// An attempt's cost: its `overhead`, and its `benchmark` time or else the sum of its samples.
/// Samples alone say too little of what an attempt costs.
inline double listed_cost(double overhead, double benchmark, std::vector<double> const& samples) {
  if (benchmark > 0 || overhead == 0) return overhead + benchmark;
  return std::accumulate(samples.begin(), samples.end(), overhead);
}

}  // namespace tourney::detail
