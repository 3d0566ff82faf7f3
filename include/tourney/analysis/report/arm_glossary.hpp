#pragma once

#include <array>
#include <string>

#include "tourney/analysis/report/markup.hpp"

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
    "starts from those of similar workloads."};

/// A label, or a user's own arm, may have taken the name.
inline bool has_borrowed_name(findings const& found, std::string const& arm) {
  auto const salt = found.controls.find("seed salt of " + arm);
  return (salt != found.controls.end() && salt->second != "0") ||
         found.controls.contains("arm code of " + arm);
}

/// What each of the study's shipped arms does.
inline markup arm_glossary(findings const& found) {
  markup entries;
  for (auto const& arm : found.grid.arms()) {
    std::size_t const at = analysis::index_of(analysis::built_in_arms, arm);
    if (at == arm_meanings.size() || has_borrowed_name(found, arm)) continue;
    entries += fill("<dt>{}</dt><dd>{}</dd>\n", arm, arm_meanings[at]);
  }
  return entries.empty() ? markup() : fill("<dl>{}</dl>\n", entries);
}

}  // namespace tourney::detail::reporting
