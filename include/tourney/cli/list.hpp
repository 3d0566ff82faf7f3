#pragma once

#include <CLI/CLI.hpp>
#include <memory>

#include "tourney/measure/code_digest.hpp"
#include "tourney/search/json.hpp"
#include "tourney/study/selection.hpp"

namespace tourney::detail {

inline json count_json(config_count count) {
  return count.configs < 0x1p63 ? json(static_cast<long long>(count.configs)) : json(count.configs);
}

inline std::string count_text(config_count count) {
  if (count.exact) return fmt::format("{:.0f}", count.configs);
  return fmt::format("about {:g}", std::stod(fmt::format("{:.2g}", count.configs)));
}

/// Of a long row, its start and its end.
inline std::string values_text(knob_info const& knob) {
  constexpr std::size_t most_shown = 32;
  std::vector<std::string> texts;
  texts.reserve(knob.values.size());
  for (auto const& value : knob.values) texts.push_back(value.text);
  if (texts.size() <= most_shown) return fmt::format("{}", fmt::join(texts, " "));
  return fmt::format("{} {} {} ... {} ({} values)", texts[0], texts[1], texts[2], texts.back(),
                     texts.size());
}

inline json study_json(study_definition const& study) {
  json listing{{"attempts", study.limits.attempts}, {"seconds", study.limits.seconds},
               {"repetitions", study.repetitions},  {"arms", json::array()},
               {"knobs", json::object()},           {"workloads", json::array()}};
  for (auto const& entry : study.arms) listing["arms"].push_back(entry.name);
  for (auto const& subject : select_workloads(study, {})) {
    listing["code"][subject.family] = code_digest(find_family(study, subject.family)->tag_name);
    auto const configs = subject.space.count();
    listing["knobs"][subject.family] = knobs_json(subject.space);
    listing["workloads"].push_back(
        {{"id", subject.id},
         {"family", subject.family},
         {"variants", count_json(subject.space.count_variants())},
         {"configs", count_json(configs)},
         {"estimated", !configs.exact},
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
        fmt::print("    {:<20} {}\n", knob.name, values_text(knob));
      }
    }
    fmt::print("  {:<40} {:>4} variants {:>6} configs\n", subject.id,
               count_text(subject.space.count_variants()), count_text(subject.space.count()));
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
