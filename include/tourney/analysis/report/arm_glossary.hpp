#pragma once

#include <array>
#include <string>

#include "tourney/analysis/report/markup.hpp"
#include "tourney/records/controls.hpp"

namespace tourney::detail::reporting {

/// In the order of `built_in_arms`.
inline constexpr std::array<char const*, analysis::built_in_arms.size()> arm_meanings{
    "Tries configs at random, without repeats.",
    "Likelihood-free Bayesian optimisation: a classifier learns which configs are among the "
    "fastest, and picks the next ones near the best.",
    "Tries the default config, some at random, and those that a large language model (LLM) "
    "proposes.",
    "Starts with an LLM’s proposals, then goes on with likelihood-free Bayesian optimisation.",
    "Asks an LLM, whose prompt also shows the best configs retrieved from similar workloads.",
    "Likelihood-free Bayesian optimisation that starts from the best configs retrieved from "
    "similar "
    "workloads.",
    "Bayesian optimisation with a Gaussian process, and no LLM. Given a corpus of past results, it "
    "starts from those of similar workloads.",
    "Tries the default config, some at random, and those retrieved from similar workloads, with no "
    "LLM."};

/// Of a shipped arm, given as "ARM[+SETTING]...". Empty for any other.
inline std::string meaning_of(std::string const& origin) {
  std::size_t const at =
      analysis::index_of(analysis::built_in_arms, origin.substr(0, origin.find('+')));
  if (at == arm_meanings.size()) return {};
  std::string text = arm_meanings[at];
  std::string const lower = lower_case(origin);
  if (lower.find("+no_corpus") != std::string::npos) text += " Here it is given no past results.";
  if (auto const count = lower.rfind('='); count != std::string::npos)
    text += fmt::format(" Here the number of workloads that it retrieves is {}.",
                        lower.substr(count + 1, lower.find('+', count) - count - 1));
  if (lower.find("+placebo") != std::string::npos)
    text += " Here it gets a placebo: random configs in place of the retrieved ones.";
  return text;
}

/// What each of the study's arms does.
inline markup arm_glossary(findings const& found) {
  markup entries;
  for (auto const& arm : found.grid.arms()) {
    auto const control = [&](char const* name, std::string const& otherwise) {
      auto const held = found.controls.find(name + arm);
      return held == found.controls.end() ? otherwise : held->second;
    };
    // A label, or a user's own arm, may have taken a shipped one's name.
    std::string const origin =
        control("origin of ", control("seed salt of ", "0") == "0" ? arm : "");
    std::string const meaning = control(arm_code_control, "").empty() ? meaning_of(origin) : "";
    if (!meaning.empty()) entries += fill("<dt>{}</dt><dd>{}</dd>\n", arm, meaning);
  }
  return entries.empty() ? markup() : fill("<dl>{}</dl>\n", entries);
}

}  // namespace tourney::detail::reporting
