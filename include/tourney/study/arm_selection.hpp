#pragma once

// From the words of --arms to arms. Slow to compile: include it from .ipp files only.

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <string>
#include <utility>
#include <vector>

#include "tourney/analysis/limits.hpp"
#include "tourney/arms/built_in.hpp"
#include "tourney/arms/exec.hpp"
#include "tourney/study/definition.hpp"
#include "tourney/support/suggest.hpp"

namespace tourney::detail {

inline any_arm known_arm(std::vector<any_arm> const& known, std::string const& name) {
  std::vector<std::string> names;
  names.reserve(known.size());
  for (auto const& entry : known) names.push_back(entry.name);
  auto const at = std::find(names.begin(), names.end(), name);
  if (at == names.end()) {
    throw error(fmt::format("there is no arm {}.{} The arms are {}.", name, suggestion(name, names),
                            fmt::join(names, ", ")));
  }
  if (std::count(at, names.end(), name) > 1) {
    throw error(fmt::format("this program has two arms named {}; give yours another name", name));
  }
  return known[at - names.begin()];
}

inline void change_arm(arm_changes& changes, std::string const& setting) {
  constexpr std::size_t most_neighbours = 64;
  std::string const name = lower_case(setting.substr(0, setting.find('=')));
  if (name == "neighbours" || name == "neighbors") {
    char const* const end = setting.data() + setting.size();
    auto const read = std::from_chars(setting.data() + std::min(setting.size(), name.size() + 1),
                                      end, changes.neighbours);
    if (read.ec != std::errc() || read.ptr != end || changes.neighbours < 1 ||
        changes.neighbours > most_neighbours)
      throw error(fmt::format("write +neighbours=N with N from 1 to {}; for none, +no_corpus",
                              most_neighbours));
  } else if (name.size() == setting.size() && (name == "no_corpus" || name == "placebo")) {
    (name == "placebo" ? changes.placebo : changes.no_corpus) = true;
  } else {
    throw error(fmt::format(
        "an arm has no setting \"{}\". The settings are +no_corpus, +neighbours=N and +placebo.",
        setting));
  }
  if (changes.no_corpus && (changes.placebo || changes.neighbours > 0))
    throw error("+no_corpus leaves nothing for another setting to change");
}

/// From "ARM[+SETTING]...[@LABEL]", none of which changes the arm's seeds.
inline any_arm arm_as_written(std::vector<any_arm> const& known, std::string const& text) {
  auto const is_it = [&](any_arm const& entry) { return entry.name == text; };
  if (std::any_of(known.begin(), known.end(), is_it) || text.ends_with('@'))
    return known_arm(known, text);
  std::string const origin = text.substr(0, text.find('@'));
  std::size_t plus = origin.find('+');
  any_arm entry = known_arm(known, origin.substr(0, plus));
  while (plus != std::string::npos) {
    std::size_t const from = plus + 1;
    plus = origin.find('+', from);
    change_arm(entry.changes, origin.substr(from, plus - from));
  }
  entry.name = origin == text ? text : text.substr(origin.size() + 1);
  entry.origin = origin;
  return entry;
}

/// All of the `known` arms if there are no names. "exec:COMMAND" is an arm in another process.
/// "ARM:LABEL" and "LABEL=exec:COMMAND" enter an arm under another name, which salts its seed.
inline std::vector<any_arm> select_arms(std::vector<any_arm> const& known,
                                        std::vector<std::string> const& names) {
  if (names.empty()) {
    analysis::require_few_arms(known.size());
    return known;
  }
  analysis::require_few_arms(names.size());
  std::vector<any_arm> chosen;
  for (auto const& text : names) {
    std::size_t const colon = text.find(':');
    std::string const head = text.substr(0, colon);
    std::string const tail = colon == std::string::npos ? "" : text.substr(colon + 1);
    bool const outside = colon != std::string::npos && (head == "exec" || head.ends_with("=exec"));
    any_arm entry = outside ? exec_arm(tail) : arm_as_written(known, head);
    std::string const label = !outside         ? tail
                              : head == "exec" ? ""
                                               : head.substr(0, head.rfind('='));
    if (!label.empty()) {
      entry.name = label;
      entry.salt = hash_name(label);
    }
    auto const same = [&](any_arm const& other) { return other.name == entry.name; };
    if (std::any_of(chosen.begin(), chosen.end(), same)) {
      throw error(fmt::format("the arm {} is named twice; give one a label, as in {}", entry.name,
                              outside ? "again=exec:" + tail : head + ":again"));
    }
    chosen.push_back(std::move(entry));
  }
  return chosen;
}

/// The study's own if there are no names. Otherwise each is one of those, or else a shipped one.
inline std::vector<any_arm> arms_of(study_definition const& study,
                                    std::vector<std::string> const& names) {
  auto known = study.arms;
  for (auto& shipped : names.empty() ? std::vector<any_arm>() : built_in_arms()) {
    auto const same = [&](any_arm const& entry) { return entry.name == shipped.name; };
    if (std::none_of(known.begin(), known.end(), same)) known.push_back(std::move(shipped));
  }
  return select_arms(known, names);
}

}  // namespace tourney::detail
