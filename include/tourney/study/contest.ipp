#pragma once

#include "tourney/analysis/choice_of_statistics.hpp"
#include "tourney/study/contest.hpp"
#include "tourney/study/selection.hpp"

namespace tourney::detail {

inline lineup enter_contest(study_definition const& study, std::vector<venue> const& venues,
                            contest_options const& options) {
  auto const chosen = select_arms(study.arms, options.arms);
  if (auto const runs = venues.size() * chosen.size() * options.repetitions;
      runs > campaign::max_runs) {
    throw error(fmt::format("{} runs are more than the limit of {}", runs, campaign::max_runs));
  }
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

  campaign plan{std::move(venues), entered.entrants, options.limits, options.repetitions,
                entered.controls};
  plan.controls.merge(desk.controls());
  if (!study.statistics.empty()) plan.controls.merge(controls_of(study.statistics.front()));
  auto const lock = claim_campaign_folder(plan, options.out);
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
