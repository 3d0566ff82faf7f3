#pragma once

#include <CLI/CLI.hpp>
#include <memory>
#include <set>

#include "tourney/measure/code_digest.hpp"
#include "tourney/search/json.hpp"
#include "tourney/study/selection.hpp"

namespace tourney::detail {

/// The number of compiled kernels that a space's configs use.
inline std::size_t count_variants(search_space const& space) {
  std::set<std::vector<level>> variants;
  for (config id = 0; id < space.size(); ++id) variants.insert(space.variant_of(id));
  return variants.size();
}

inline json study_json(study_definition const& study) {
  json listing{{"attempts", study.limits.attempts}, {"seconds", study.limits.seconds},
               {"repetitions", study.repetitions},  {"arms", json::array()},
               {"knobs", json::object()},           {"workloads", json::array()}};
  for (auto const& entry : study.arms) listing["arms"].push_back(entry.name);
  for (auto const& subject : select_workloads(study, {})) {
    listing["code"][subject.family] = code_digest(find_family(study, subject.family)->tag_name);
    listing["knobs"][subject.family] = knobs_json(subject.space);
    listing["workloads"].push_back(
        {{"id", subject.id},
         {"family", subject.family},
         {"variants", count_variants(subject.space)},
         {"configs", subject.space.size()},
         {"default", config_json(subject.space, *subject.space.default_config())}});
  }
  return listing;
}

inline void print_study(study_definition const& study) {
  std::vector<std::string> names;
  names.reserve(study.arms.size());
  for (auto const& entry : study.arms) names.push_back(entry.name);
  fmt::print("Arms: {}\n", fmt::join(names, ", "));
  if (study.families.empty()) return;
  fmt::print("{} repetitions of at most {} attempts and {} s\n", study.repetitions,
             study.limits.attempts, study.limits.seconds);
  std::string family;
  for (auto const& subject : select_workloads(study, {})) {
    if (std::exchange(family, subject.family) != subject.family) {
      fmt::print("\n{} ({}): {}\n", subject.family, subject.types, subject.summary);
      for (auto const& knob : subject.space.knobs()) {
        names.clear();
        for (auto const& value : knob.values) names.push_back(value.text);
        fmt::print("    {:<20} {}\n", knob.name, fmt::join(names, " "));
      }
    }
    fmt::print("  {:<40} {:>4} variants {:>6} configs\n", subject.id, count_variants(subject.space),
               subject.space.size());
  }
}

inline void define_list(CLI::App& command, study_definition const& study) {
  auto const* const as_json = command.add_flag("--json")->description("Print JSON");
  command.callback([&study, as_json] {
    if (*as_json) {
      fmt::print("{}\n", to_text(study_json(study), 2));
    } else {
      print_study(study);
    }
  });
}

}  // namespace tourney::detail
