#pragma once

// The finding in plain words.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "tourney/analysis/report/markup.hpp"

namespace tourney::detail::reporting {

inline markup arm_name(std::string_view arm) { return fill("<code>{}</code>", abridged(arm, 60)); }

/// "a, b and c".
inline markup arm_names(std::vector<std::string> const& arms) {
  markup list;
  for (std::size_t at = 0; at < arms.size(); ++at) {
    list += fill("{}{}", at == 0 ? "" : at + 1 < arms.size() ? ", " : " and ", arm_name(arms[at]));
  }
  return list;
}

inline std::string change_text(double ratio) {
  double const percent = 100 * std::abs(ratio - 1);
  return fmt::format("{:.{}f}% {}", percent, percent < 0.1 ? 2 : 1, ratio < 1 ? "less" : "more");
}

inline std::string range_text(double low, double high) {
  if (high < 1) return fmt::format("{:.1f}% to {}", 100 * (1 - high), change_text(low));
  if (low > 1) return fmt::format("{:.1f}% to {}", 100 * (low - 1), change_text(high));
  return change_text(low) + " to " + change_text(high);
}

/// The contrast must have a ratio.
inline markup latency_sentence(contrast const& pair, std::string const& p_name) {
  auto const& found = pair.by_workload;
  auto const interval = found.low ? "95% interval " + range_text(*found.low, *found.high)
                                  : "one workload gives no interval";
  return fill(R"({}’s kernels take <b class="{}">{} time</b> than {}’s )"
              R"(<span class="aside">({}; {}&#160;{})</span>{}.)",
              arm_name(pair.numerator), found.clear() ? "clear" : "unclear",
              change_text(*found.ratio), arm_name(pair.denominator), interval, p_name,
              p_text(found.corrected_p), found.clear() ? "" : ", which may be noise");
}

inline std::string const& ahead_in(contrast const& pair) {
  return pair.by_workload.ratio < 1.0 ? pair.numerator : pair.denominator;
}

inline std::string const& behind_in(contrast const& pair) {
  return pair.by_workload.ratio < 1.0 ? pair.denominator : pair.numerator;
}

/// The arm that wins the most contrasts beyond noise; among equals, the one ahead in the most.
inline std::string leading_arm(findings const& found) {
  auto const score = [&](std::string const& arm) {
    std::pair<int, int> wins;
    for (auto const& pair : found.latency()) {
      if (!pair.by_workload.ratio || ahead_in(pair) != arm) continue;
      wins.first += pair.by_workload.clear() ? 1 : 0;
      ++wins.second;
    }
    return wins;
  };
  auto const& arms = found.grid.arms();
  return *std::max_element(arms.begin(), arms.end(),
                           [&](auto const& a, auto const& b) { return score(a) < score(b); });
}

inline std::vector<std::string> never_treated_arms(findings const& found) {
  std::vector<std::string> names;
  for (auto const& arm : found.arms) {
    if (arm.never_treated()) names.push_back(arm.arm);
  }
  return names;
}

inline markup card(char const* question, markup const& answer) {
  return answer.empty() ? markup() : fill("<article><h2>{}</h2>\n{}</article>\n", question, answer);
}

/// Of a placebo arm beside the same arm with real results. Empty for any other.
inline markup content_answer(findings const& found, std::string const& sham) {
  constexpr std::string_view setting = "+placebo";
  auto const at = sham.find(setting);
  if (at == std::string::npos) return {};
  std::string const real = std::string(sham).erase(at, setting.size());
  for (auto const& pair : found.latency()) {
    if (!pair.by_workload.ratio || !pair.is_between(sham, real)) continue;
    return fill("<p><b>{}</b> {}</p>\n",
                !pair.by_workload.clear() ? "It is not shown that the content matters."
                : ahead_in(pair) == real  ? "The content helps: a placebo does worse."
                                          : "The content hurts: a placebo does better.",
                latency_sentence(pair, corrected_p_name(found)));
  }
  return {};
}

inline markup retrieval_answer(findings const& found, analysis::retrieval_effect const& effect) {
  if (found.arm(effect.arm).never_treated()) {
    return fill("<p><b>Untested.</b> Retrieval reached none of the runs of {} that count.</p>\n",
                arm_name(effect.arm));
  }
  markup answer = content_answer(found, effect.arm);
  if (!answer.empty()) return answer;
  for (std::size_t at = 0; at < found.latency().size(); ++at) {
    auto const& pair = found.latency()[at];
    if (!pair.by_workload.ratio || !pair.is_between(effect.arm, effect.control)) continue;
    if (!effect.is_isolated()) {
      answer += fill("<b>Not isolated.</b> {} The two may differ in more than retrieval.",
                     latency_sentence(pair, corrected_p_name(found)));
      continue;
    }
    answer += fill("<b>{}</b> {}",
                   !pair.by_workload.clear()      ? "No gain is shown."
                   : ahead_in(pair) == effect.arm ? "It helps here."
                                                  : "It hurts here.",
                   latency_sentence(pair, corrected_p_name(found)));
    if (auto const& time = found.readiness()[at]; time.llm_wait_missing) {
      answer += fill(" The cost in search time is untested, as the LLM’s wait was not measured.");
    } else if (time.by_workload.ratio) {
      answer += fill(" Its search takes {} time{}.", change_text(*time.by_workload.ratio),
                     time.by_workload.clear() ? "" : ", which may be noise");
    }
    auto const tokens = [&](std::string const& arm) {
      auto const& totals = found.arm(arm);
      return totals.tokens() > 0.0 ? analysis::ratio_of(totals.tokens(), totals.runs) : number();
    };
    if (auto const ratio = analysis::ratio_of(tokens(pair.numerator), tokens(pair.denominator))) {
      answer += fill(" It uses {} tokens.", change_text(*ratio));
    }
  }
  return fill("<p>{} Retrieval reached {} of {}’s {}.</p>\n", answer, effect.treated_runs,
              arm_name(effect.arm), plural(effect.runs, "run"));
}

inline markup generality_answer(findings const& found) {
  std::size_t clear = 0;
  std::size_t general = 0;
  std::map<std::string, std::vector<std::string>> beaten_by;
  for (auto const& pair : found.latency()) {
    if (!pair.by_workload.clear()) continue;
    ++clear;
    if (analysis::direction(pair.by_family) != analysis::direction(pair.by_workload)) continue;
    ++general;
    beaten_by[ahead_in(pair)].push_back(behind_in(pair));
  }
  if (general == clear) beaten_by.clear();
  markup survivors;
  for (auto const& [arm, beaten] : beaten_by) {
    survivors +=
        fill("{}{} over {}", survivors.empty() ? ": " : "; ", arm_name(arm), arm_names(beaten));
  }
  if (clear == 0) return {};
  auto const families = found.grid.families().size();
  if (families < 2) {
    return fill(
        "<p><b>Untested.</b> Shapes of one kernel are not independent, so a claim about "
        "kernels in general needs several kernels, and this data names {}.</p>\n",
        families == 0 ? "none" : "one");
  }
  return fill(
      "<p>Shapes of one kernel are not independent, so a claim about kernels in general rests on "
      "families, of which there are {}. Of {} in latency beyond noise, <b>{}</b> at that "
      "level{}.</p>\n",
      families, plural(clear, "difference"),
      general == 0 ? "none holds" : plural(general, "holds", "hold"), survivors);
}

/// Why the headline names another arm than the one that the table of arms has lowest, if it does.
inline markup fastest_in_table(findings const& found, std::string const& leader) {
  summary const* lowest = &found.arm(leader);
  for (auto const& arm : found.arms) {
    if (arm.latency_ms && arm.latency_ms < lowest->latency_ms) lowest = &arm;
  }
  if (lowest->arm == leader) return {};
  return fill(
      "<p>{} has the lowest mean in the table of arms, but {} wins as many comparisons or more "
      "beyond "
      "noise. The table averages each arm’s own medians{}, without a test; a comparison pairs two "
      "arms’ runs by workload and seed.</p>",
      arm_name(lowest->arm), arm_name(leader),
      lowest->valid_workloads == found.arm(leader).valid_workloads
          ? ""
          : ", here over different workloads");
}

inline markup opening(findings const& found) {
  auto const leader = leading_arm(found);
  std::vector<std::string> beaten;
  markup sentences;
  for (auto const& pair : found.latency()) {
    if (!pair.by_workload.ratio || (pair.numerator != leader && pair.denominator != leader)) {
      continue;
    }
    sentences += fill("<p>{}</p>\n", latency_sentence(pair, corrected_p_name(found)));
    if (pair.by_workload.clear() && ahead_in(pair) == leader) beaten.push_back(behind_in(pair));
  }
  markup headline = fill("No two arms have results to compare");
  if (!beaten.empty() && beaten.size() + 1 == found.arms.size()) {
    headline = fill("{} finds the fastest kernels on these workloads", arm_name(leader));
  } else if (!beaten.empty()) {
    headline = fill("{} finds faster kernels than {}, but no arm clearly beats all others",
                    arm_name(leader), arm_names(beaten));
  } else if (!sentences.empty()) {
    headline = fill("No winner: this study cannot tell the arms’ kernels apart");
  }
  markup lead = beaten.empty() ? markup() : fastest_in_table(found, leader);
  if (auto const untreated = never_treated_arms(found); !untreated.empty()) {
    if (found.arms.size() > 2) lead = fill("<p>{}.</p>{}", headline, lead);
    headline = fill("{} {} never treated: retrieval found nothing, so its worth is untested",
                    arm_names(untreated), untreated.size() == 1 ? "was" : "were");
  }
  markup retrieval;
  for (auto const& effect : found.retrieval) retrieval += retrieval_answer(found, effect);
  markup notes;
  for (auto const& note : found.notes) notes += fill("<li>{}</li>\n", note);
  return fill(
      R"(<header><p class="brand">tourney report</p><h1>{}</h1>{}<p class="source">An )"
      "<b>arm</b> is a strategy that searches for a kernel’s fastest settings. A <b>workload</b> "
      "is "
      "one kernel on one shape, a <b>family</b> is all workloads of one kernel, and a <b>run</b> "
      "is "
      R"(one arm tuning one workload once.{}</p><p class="source">{}</p>)"
      R"(<div class="cards"><div>{}</div><div>{}{}</div></div><ul class="notes">{}</ul></header>)",
      headline, lead,
      found.retrieval.empty() ? markup()
                              : fill(" <b>Retrieval</b> looks up past results of similar "
                                     "workloads, and a run is <b>treated</b> if it finds any."),
      provenance(found), card("How do the kernels compare?", sentences),
      card("Is retrieval worth having?", retrieval),
      card("Does it hold for kernels in general?", generality_answer(found)), notes);
}

}  // namespace tourney::detail::reporting
