#pragma once

// Slow to compile: include it from .ipp files only.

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
  for (auto const& extent : head.value("problem_size", json())) {
    if (!extent.is_number_integer()) continue;  // It may be an expression in the knobs.
    subject.shape.push_back({fmt::format("size_{}", subject.shape.size()), extent});
  }
  return subject;
}

/// Kernel Tuner's times are all in milliseconds. Its objective may be a rate or an energy, but it
/// records the time as well, and that is what a study compares.
inline landscape read_cache(results_text const& file, std::string const& id) {
  auto const objective = optional_at<std::string>(file.head(), "objective").value_or("time");
  listed_configs listed(file.head().at("tune_params_keys").get<std::vector<std::string>>());
  file.for_each_entry([&](json const& entry) {
    json const score = entry.value(objective, json());
    json const time = score.is_string() ? score : entry.value("time", json());
    auto const samples = samples_at(entry, "times");
    auto result = listed_result(time, 1e3, samples);
    result.cost_seconds =
        listed_cost(sum_of_keys(entry, {"compile_time", "verification_time", "framework_time"}),
                    sum_of_keys(entry, {"benchmark_time"}), samples);
    listed.add(entry, std::move(result));
  });
  return std::move(listed).finish(describe_cache(file.head(), id), 1e-3);
}

}  // namespace tourney::detail
