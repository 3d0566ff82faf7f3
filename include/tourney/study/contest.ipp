#pragma once

#include <utility>
#include "tourney/analysis/choice_of_statistics.hpp"
#include "tourney/analysis/planned.hpp"
#include "tourney/study/arm_selection.hpp"
#include "tourney/study/contest.hpp"
#include "tourney/support/codec.hpp"

namespace tourney::detail {

/// Refuses a campaign that could be run, but not read back or analysed.
inline void require_within_limits(std::vector<venue> const& venues, std::size_t arms,
                                  contest_options const& options) {
  analysis::require_few_workloads(venues.size());
  if (auto const runs = venues.size() * arms * options.repetitions; runs > campaign::max_runs) {
    throw error(fmt::format("{} runs are more than the limit of {}", runs, campaign::max_runs));
  }
  for (auto const& place : venues) {
    constexpr std::size_t values_beside_knobs = 8;
    auto const& space = place.subject.space;
    auto const most = std::min<std::size_t>(
        campaign::max_attempts, max_json_values / (space.knobs().size() + values_beside_knobs));
    if (std::cmp_less_equal(options.limits.attempts, most)) continue;
    if (space.listed() && space.size() <= most) continue;
    throw error(fmt::format("a run's record holds up to {} attempts on {}; lower --attempts", most,
                            place.subject.id));
  }
}

inline lineup enter_contest(study_definition const& study, std::vector<venue> const& venues,
                            contest_options const& options) {
  auto const chosen = arms_of(study, options.arms);
  require_within_limits(venues, chosen.size(), options);
  lineup entered = enter_arms(chosen, options.limits, options.resources);
  entered.expect(venues, options.repetitions);
  return entered;
}

TOURNEY_ENTRY void hold_contest(study_definition const& study, std::vector<venue> venues,
                                contest_options const& options) {
  lineup const entered = enter_contest(study, venues, options);
  model_desk& desk = *entered.desk;
  fs::path const live_replies = options.out / "replies.jsonl";
  // Before the folder exists, so that a mistake leaves no manifest to be refused by later.
  if (!fs::exists(live_replies)) desk.require_ready();

  campaign plan{std::move(venues),   entered.entrants, options.limits,
                options.repetitions, entered.controls, options.first_seed};
  for (auto& [name, value] : plan.controls) {
    if (name.find("provider of ") != std::string::npos) value = desk.stand_in_for(value);
  }
  plan.controls.merge(desk.controls());
  if (!study.statistics.empty()) plan.controls.merge(controls_of(study.statistics.front()));
  if (options.margin_percent) plan.controls[margin_control] = text_of(*options.margin_percent);
  if (!options.contrasts.empty())
    plan.controls[analysis::planned_control] = to_text(encode(options.contrasts));
  auto const lock = claim_campaign_folder(plan, options.out, options.part);
  desk.record_to(live_replies);
  desk.require_ready();
  if (auto const forecast = desk.forecast(); !forecast.empty())
    fmt::print(stderr, "{}\n", forecast);
  run_campaign(plan, options.out, options.part);
}

TOURNEY_ENTRY std::size_t write_prompts(study_definition const& study,
                                        std::vector<venue> const& venues,
                                        contest_options const& options) {
  return enter_contest(study, venues, options).desk->write_prompts(options.out);
}

}  // namespace tourney::detail
