#pragma once

// Which of a T4 result's numbers are times, and how they add up.
// Slow to compile: include it from .ipp files only.

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>

#include "tourney/records/listed_values.hpp"

namespace tourney::detail {

inline std::optional<double> scale_of_time(std::string const& unit) {
  static std::map<std::string, double> const microseconds{
      {"ns", 1e-3},   {"nsec", 1e-3}, {"nanosecond", 1e-3}, {"us", 1},
      {"\u00b5s", 1}, {"\u03bcs", 1}, {"usec", 1},          {"microsecond", 1},
      {"ms", 1e3},    {"msec", 1e3},  {"millisecond", 1e3}, {"milisecond", 1e3},
      {"s", 1e6},     {"sec", 1e6},   {"second", 1e6}};
  std::string name = lower_case(unit);
  std::erase(name, ' ');
  if (name.ends_with("seconds")) name.pop_back();
  auto const found = microseconds.find(name);
  return found == microseconds.end() ? std::nullopt : std::optional(found->second);
}

inline double microseconds_per(std::string const& unit) {
  if (auto const scale = scale_of_time(unit)) return *scale;
  if (unit.empty()) {
    throw error(R"(its times have no unit; add one, as in "metadata": {"timeunit": "ms"})");
  }
  throw error(fmt::format(R"("{:.80}" is not a unit of time: ns, us, ms or s)", unit));
}

/// The measurement of that name, or null.
inline json t4_measurement(json const& entry, std::string const& name) {
  if (auto const all = entry.find("measurements"); all != entry.end()) {
    for (auto const& measured : *all) {
      if (measured.at("name") == name) return measured;
    }
  }
  return {};
}

inline std::string unit_of(json const& measured) {
  return optional_at<std::string>(measured, "unit").value_or("");
}

/// The name of the measurement that is replayed, or empty for the mean of the `runtimes`. T4 does
/// not say which way an objective is better, so one counts only if its own unit is a time.
inline std::string t4_time_name(json const& entry) {
  bool const has_time = !t4_measurement(entry, "time").is_null();
  auto const objectives = names_at(entry, "objectives");
  for (auto const& name : objectives) {
    auto const unit = unit_of(t4_measurement(entry, name));
    // Kernel Tuner gives "ms" to any metric whose name starts so: timesteps_per_second, time_saved.
    if (has_time && name.starts_with("time") && unit == "ms") return "time";
    if (scale_of_time(unit)) return name;
  }
  if (has_time) return "time";
  if (!samples_at(entry.value("times", json()), "runtimes").empty()) return "";
  throw error(fmt::format(
      R"(it holds no time: no "runtimes", no measurement "time", and no objective ({:.80}) whose )"
      R"("unit" is ns, us, ms or s)",
      fmt::format("{}", fmt::join(objectives, ", "))));
}

/// What an attempt cost, but for its search and its timed launches.
///
/// The parts are apart in Kernel Tuner's files, and in those of KTT's ConvertJsonOutput.py. KTT's
/// own writer, JsonT4Converters.cpp, adds "kernel_overhead", which holds the compile time. Its
/// "framework" is either the sum of that and three more parts or, in later versions, all overhead.
inline double t4_overhead(json const& times) {
  auto const sum = [&](auto... keys) { return sum_of_keys(times, {keys...}); };
  if (!times.contains("kernel_overhead")) {
    return sum("compilation", "compilation_time", "validation", "framework");
  }
  double const framework = sum("framework");
  double const parts = sum("data", "profiling_runs", "profiling_overhead", "kernel_overhead");
  if (times.contains("precise_measurement") || std::abs(framework - parts) > 1e-9 * framework) {
    return std::max(0.0, framework - sum("search_algorithm"));
  }
  // When KTT profiles, "kernel_overhead" is that of the last pass, which compiled nothing.
  double const compiling = sum("compilation", "compilation_time");
  return framework + sum("validation") + std::max(0.0, compiling - sum("kernel_overhead"));
}

}  // namespace tourney::detail
