#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <string>
#include <vector>

#include "tourney/records/entry_stream.hpp"
#include "tourney/records/listed_configs.hpp"

namespace tourney::detail {

inline workload describe_cache(json const& head, std::string const& id) {
  workload subject;
  subject.id = id;
  subject.family = optional_at<std::string>(head, "kernel_name").value_or(id);
  subject.gpu = optional_at<std::string>(head, "device_name").value_or("");
  for (auto const& given : head.value("problem_size", json())) {
    json const extent = unquoted(given);
    if (!extent.is_number_integer()) continue;  // It may be an expression in the knobs.
    subject.shape.push_back({fmt::format("size_{}", subject.shape.size()), extent});
  }
  return subject;
}

/// Since 1.4, Kernel Tuner names a failure under "__error__". Before, its word stood in place of
/// the objective.
inline measurement cached_result(json const& entry, std::vector<std::string> const& knobs,
                                 std::vector<double> const& samples) {
  if (auto const word = optional_at<std::string>(entry, "__error__")) return listed_failure(*word);
  for (auto const& field : entry.items()) {
    if (is_failure_word(field.value()) &&
        std::count(knobs.begin(), knobs.end(), field.key()) == 0) {
      return listed_failure(field.value().get<std::string>());
    }
  }
  return listed_result(entry.value("time", json()), 1e3, samples);
}

/// Kernel Tuner's times are all in milliseconds. Its objectives may be rates or energies, but it
/// records the time as well, and that is what a study compares.
inline listed_landscape read_cache(results_text const& file, std::string const& id) {
  auto const knobs = names_at(file.head(), "tune_params_keys");
  if (std::count(knobs.begin(), knobs.end(), "time") > 0) {
    throw error(R"(a knob is called "time", so its times are lost; rename it, and tune again)");
  }
  listed_configs listed(knobs);
  file.for_each_entry([&](json const& entry) {
    auto const samples = samples_at(entry, "times");
    auto result = cached_result(entry, knobs, samples);
    result.cost_seconds =
        listed_cost(sum_of_keys(entry, {"compile_time", "verification_time", "framework_time"}),
                    sum_of_keys(entry, {"benchmark_time"}), samples);
    result.compile_seconds = sum_of_keys(entry, {"compile_time"});
    listed.add(entry, std::move(result));
  });
  return {std::move(listed).finish(describe_cache(file.head(), id), 1e-3),
          names_at(file.head(), "objective"), "time"};
}

}  // namespace tourney::detail
