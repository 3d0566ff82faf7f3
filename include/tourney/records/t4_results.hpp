#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tourney/records/entry_stream.hpp"
#include "tourney/records/listed_configs.hpp"
#include "tourney/support/text.hpp"

namespace tourney::detail {

/// T4's word for each outcome, in the order of the enum.
inline constexpr std::array<std::string_view, outcome_names.size()> t4_invalidities{
    "correct", "correctness", "runtime",     "timeout",    "runtime",
    "compile", "runtime",     "constraints", "constraints"};

/// A listed config is part of the space, so one that broke a tuner's constraints was refused.
inline outcome t4_outcome(std::string_view invalidity) {
  auto const* const at = std::find(t4_invalidities.begin(), t4_invalidities.end(), invalidity);
  if (at == t4_invalidities.end() || *at == "constraints") return outcome::not_launched;
  return static_cast<outcome>(at - t4_invalidities.begin());
}

inline double microseconds_per(std::string const& unit) {
  static std::map<std::string, double> const scales{
      {"ns", 1e-3}, {"nanosecond", 1e-3}, {"us", 1},           {"µs", 1},  {"microsecond", 1},
      {"ms", 1e3},  {"millisecond", 1e3}, {"milisecond", 1e3}, {"s", 1e6}, {"second", 1e6}};
  if (unit.empty()) {
    throw error(R"(its times have no unit; add one, as in "metadata": {"timeunit": "ms"})");
  }
  std::string name = lower_case(unit);
  if (name.ends_with("seconds")) name.pop_back();
  if (auto const found = scales.find(name); found != scales.end()) return found->second;
  throw error(fmt::format(
      R"("{:.80}" is not a unit of time; "objectives" must name a time in ns, us, ms or s)", unit));
}

/// The measurement that `objectives` names first, or null. A rate such as GFLOP/s is not to be
/// minimised, so the time that Kernel Tuner records beside it stands for it.
inline json t4_objective(json const& entry) {
  json const objectives = entry.value("objectives", json());
  std::string name = objectives.empty() ? "time" : objectives.front().get<std::string>();
  auto const folded = lower_case(name);
  if (folded.ends_with("/s") || folded.ends_with("flops")) name = "time";
  if (auto const all = entry.find("measurements"); all != entry.end()) {
    for (auto const& measured : *all) {
      if (measured.at("name") == name) return measured;
    }
  }
  if (entry.at("invalidity") != "correct") return {};
  throw error(fmt::format(R"(a correct config has no measurement "{:.80}")", name));
}

/// Reads entries, and learns the unit of their `times`: the file's, or else the objective's.
class t4_entry_reader {
 public:
  explicit t4_entry_reader(json const& head)
      : unit_(optional_at<std::string>(head.value("metadata", json()), "timeunit").value_or("")) {}

  /// Its cost is in the file's unit.
  measurement read(json const& entry) {
    json const times = entry.value("times", json());
    auto const samples = samples_at(times, "runtimes");
    auto result = judge(entry, samples);
    result.cost_seconds = listed_cost(
        sum_of_keys(times, {"compilation", "compilation_time", "validation", "framework"}),
        sum_of_keys(times, {"benchmark"}), samples);
    return result;
  }

  [[nodiscard]] double seconds_per_unit() const {
    return unit_.empty() ? 0 : microseconds_per(unit_) / 1e6;
  }

 private:
  measurement judge(json const& entry, std::vector<double> const& samples) {
    auto const invalidity = entry.at("invalidity").get<std::string>();
    json const objective = t4_objective(entry);
    if (invalidity != "correct") return failure(t4_outcome(invalidity), invalidity);
    if (entry.value("correctness", json()) == 0) return failure(outcome::wrong, "correctness");
    auto const unit = optional_at<std::string>(objective, "unit").value_or("");
    if (unit_.empty()) unit_ = unit;
    return listed_result(objective.at("value"), microseconds_per(unit.empty() ? unit_ : unit),
                         samples);
  }

  std::string unit_;
};

inline landscape read_t4(results_text const& file, std::string const& id) {
  t4_entry_reader reader(file.head());
  std::optional<listed_configs> listed;
  file.for_each_entry([&](json const& entry) {
    json const& values = entry.at("configuration");
    if (!listed) listed.emplace(keys_of(values));
    if (values.size() != listed->knob_count()) {
      throw error("its configs do not all have the same knobs; keep one kernel in a file");
    }
    listed->add(values, reader.read(entry));
  });
  if (!listed) return {};
  workload subject;
  subject.id = subject.family = id;
  return std::move(*listed).finish(std::move(subject), reader.seconds_per_unit());
}

}  // namespace tourney::detail
