#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tourney/records/entry_stream.hpp"
#include "tourney/records/listed_configs.hpp"
#include "tourney/records/t4_times.hpp"
#include "tourney/support/text.hpp"

namespace tourney::detail {

/// T4's word for each outcome, in the order of the enum.
inline constexpr std::array<std::string_view, outcome_names.size()> t4_invalidities{
    "correct", "correctness", "runtime",     "timeout",    "runtime",
    "compile", "runtime",     "constraints", "constraints"};

inline std::string_view t4_invalidity(measurement const& result) {
  bool const by_driver =
      result.status == outcome::not_launched && !result.message.starts_with(compile_refusal);
  return by_driver ? "runtime" : t4_invalidities[static_cast<std::size_t>(result.status)];
}

/// A listed config is part of the space, so one that broke a tuner's constraints was refused.
inline outcome t4_outcome(std::string_view invalidity) {
  auto const* const at = std::find(t4_invalidities.begin(), t4_invalidities.end(), invalidity);
  if (at == t4_invalidities.end() || *at == "constraints") return outcome::not_launched;
  return static_cast<outcome>(at - t4_invalidities.begin());
}

/// A result has failed if any of its parts says so.
inline std::optional<measurement> t4_failure(json const& entry) {
  auto const invalidity = lower_case(entry.at("invalidity").get<std::string>());
  if (invalidity != "correct") return failure(t4_outcome(invalidity), invalidity);
  json const correctness = unquoted(entry.value("correctness", json()));
  bool const wrong = correctness.is_boolean() ? !correctness.get<bool>() : correctness == 0;
  if (wrong) return failure(outcome::wrong, "correctness");
  if (auto const all = entry.find("measurements"); all != entry.end()) {
    for (auto const& measured : *all) {
      json const value = measured.value("value", json());
      if (is_failure_word(value)) return listed_failure(value.get<std::string>());
    }
  }
  return std::nullopt;
}

/// Reads entries. The first correct one decides which measurement is their time, and the unit of
/// their `times` if the file names none.
class t4_entry_reader {
 public:
  explicit t4_entry_reader(json const& head)
      : unit_(optional_at<std::string>(head.value("metadata", json()), "timeunit").value_or("")) {}

  /// Its cost is in the file's unit.
  measurement read(json const& entry) {
    json const times = entry.value("times", json());
    auto const samples = samples_at(times, "runtimes");
    auto const failed = t4_failure(entry);
    auto result = failed ? *failed : timed(entry, samples);
    result.cost_seconds =
        listed_cost(t4_overhead(times), sum_of_keys(times, {"benchmark"}), samples);
    result.compile_seconds = sum_of_keys(times, {"compilation", "compilation_time"});
    return result;
  }

  listed_landscape finish(listed_configs listed, workload subject) && {
    double const seconds_per_unit = unit_.empty() ? 0 : microseconds_per(unit_) / 1e6;
    return {std::move(listed).finish(std::move(subject), seconds_per_unit), std::move(objectives_),
            time_name_ == "" ? "mean runtime" : time_name_.value_or("")};
  }

 private:
  measurement timed(json const& entry, std::vector<double> const& samples) {
    if (!time_name_) {
      time_name_ = t4_time_name(entry);
      objectives_ = names_at(entry, "objectives");
    }
    if (time_name_->empty()) {
      if (samples.empty()) throw damaged_value(R"(it is correct, and has no "runtimes")");
      double const sum = std::accumulate(samples.begin(), samples.end(), 0.0);
      return listed_result(sum / static_cast<double>(samples.size()), microseconds_per(unit_),
                           samples);
    }
    json const time = t4_measurement(entry, *time_name_);
    if (time.is_null()) {
      throw damaged_value(
          fmt::format(R"(it is correct, and has no measurement "{:.80}")", *time_name_));
    }
    auto const unit = unit_of(time);
    if (unit_.empty()) unit_ = unit;
    return listed_result(time.at("value"), microseconds_per(unit.empty() ? unit_ : unit), samples);
  }

  std::string unit_;
  std::optional<std::string> time_name_;
  std::vector<std::string> objectives_;
};

inline listed_landscape read_t4(results_text const& file, std::string const& id) {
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
  return std::move(reader).finish(std::move(*listed), std::move(subject));
}

}  // namespace tourney::detail
