#pragma once

#include <map>

#include "tourney/records/controls.hpp"
#include "tourney/records/histories.hpp"
#include "tourney/records/tuning_store.hpp"
#include "tourney/retrieval/own_results.hpp"
#include "tourney/study/arm_selection.hpp"
#include "tourney/study/selection.hpp"
#include "tourney/tune/tune.hpp"
#include "tourney/tune/verdict.hpp"
#include "tourney/tune/watched_search.hpp"

namespace tourney::detail {

/// The tunings of one GPU model and objective, and the arm that makes more.
class tuning_shelf {
 public:
  tuning_shelf(study_definition const& study, tune_options options, std::string objective,
               lineup entered, int arm_attempts, std::vector<venue> const& venues)
      : options_(std::move(options)),
        objective_(std::move(objective)),
        entered_(std::move(entered)),
        arm_attempts_(arm_attempts),
        folder_(shelf_of(options_.store, venues.front().subject.gpu, objective_)) {
    for (auto const& tuning : read_shelf(folder_)) remember(tuning);
    for (auto const& place : venues) {
      auto& own = guesses_[place.subject.id];
      if (auto const* const kind = find_family(study, place.subject.family); kind && kind->guesses)
        own = kind->guesses(place.subject.id, std::max(1, place.where.multiprocessors));
    }
    std::vector<venue> untuned;
    std::copy_if(venues.begin(), venues.end(), std::back_inserter(untuned),
                 [&](venue const& place) { return !is_stored(place); });
    entered_.expect(untuned, 1);
    model_desk& desk = *entered_.desk;
    desk.record_to(folder_ / "replies.jsonl");
    desk.require_ready();
    if (auto const forecast = desk.forecast(); !forecast.empty())
      fmt::print(stderr, "{}\n", forecast);
  }

  tuned tune(venue const& place) {
    if (is_stored(place)) return known_.at(place.subject.id).result;
    tuned result = remember(crown_and_store(place, search(place)));
    result.stored = false;
    return result;
  }

  /// It crowns and stores nothing, unless there is a fault that later tunings must know of.
  tuning_record explore(venue const& place) {
    run_record searched = search(place);
    auto const seen = observations_of(searched, place.subject.space);
    auto const is_fault = [](observation const& one) { return disqualifies(one.result.status); };
    tuning_record tuning{};
    if (fastest_first(seen).empty() || std::any_of(seen.begin(), seen.end(), is_fault) ||
        !precedent_for(place).barred.empty()) {
      tuning = crown_and_store(place, std::move(searched));
    } else {
      tuning.workload = place.subject;
      tuning.run = std::move(searched);
    }
    earlier_.add(history_of(tuning, "tuning"));
    return tuning;
  }

 private:
  struct known_tuning {
    tuned result;
    detail::controls controls;
    std::vector<attempt_record> disqualified;
  };

  [[nodiscard]] run_record search(venue place) const {
    entrant player = entered_.entrants.front();
    player.search = [&, own = player.search](run& current) {
      if (!try_what_is_known(current) && !current.done()) own(current);
    };
    place.where.charges_cached = false;
    if (place.where.compiler) {
      place.where.measurer =
          std::make_shared<watched_search>(place.where, place.subject.space, options_.limits);
    }
    run_record searched = drive(place, player, options_.limits, 1);
    if (searched.status == "failed")
      throw error(fmt::format("cannot tune {}: {}", place.subject.id, searched.message));
    return searched;
  }

  [[nodiscard]] tuning_record crown_and_store(venue const& place, run_record searched) const {
    tuning_record tuning =
        crown_winner(place, std::move(searched), precedent_for(place), objective_);
    tuning.controls = controls_for(place);
    write_tuning(folder_, tuning);
    return tuning;
  }

  [[nodiscard]] controls controls_for(venue const& place) const {
    controls all = controls_of(place.subject);
    all.merge(place.where.controls_for(place.subject));
    all.insert(entered_.controls.begin(), entered_.controls.end());
    all.insert(model_controls_.begin(), model_controls_.end());
    all.insert({{"arm", options_.arm},
                {"attempts", std::to_string(options_.limits.attempts)},
                {"seconds", std::to_string(options_.limits.seconds)}});
    return all;
  }

  [[nodiscard]] bool is_stored(venue const& place) const {
    auto const old = known_.find(place.subject.id);
    return !options_.again && old != known_.end() && old->second.controls == controls_for(place);
  }

  /// What failed before stays out for as long as the workload and its code are the same.
  [[nodiscard]] precedent precedent_for(venue const& place) const {
    auto const old = known_.find(place.subject.id);
    if (old == known_.end()) return {};
    controls same = controls_of(place.subject);
    same.insert(place.where.variants->identity(place.subject));
    auto const& stored = old->second.controls;
    precedent earlier;
    if (std::includes(stored.begin(), stored.end(), same.begin(), same.end()))
      earlier.barred = old->second.disqualified;
    auto const winner = find_config(place.subject.space, json::parse(old->second.result.config));
    if (auto const* const id = std::get_if<config>(&winner)) earlier.winner = *id;
    return earlier;
  }

  tuned remember(tuning_record const& tuning) {
    earlier_.add(history_of(tuning, "tuning"));
    auto& known = known_[tuning.workload.id];
    known.controls = tuning.controls;
    known.disqualified = tuning.disqualified();
    return known.result = {tuning.workload.id,     tuning.workload.gpu, tuning.objective,
                           tuning.leaders.front(), tuning.value,        tuning.default_value,
                           tuning.attempts,        tuning.failures,     true};
  }

  /// The default, the winners of the nearest shapes, and the guesses. True if the corpus has this
  /// very workload and its winner still works, so that there is nothing to search for.
  bool try_what_is_known(run& current) const {
    current.begin_stage("known");
    bool settled = false;
    if (entered_.past && !options_.again) {
      auto const found = entered_.past->lookup(current.workload(), 1, 1);
      settled = found.tier == 0 && current.evaluate(found.neighbours[0].hints[0].id).ok();
    }
    current.propose_default();
    if (settled) {
      current.state().notes.decision = "ExactReuse";
      return true;
    }
    auto const offer = [&](config id) {
      if (current.remaining() > arm_attempts_ && !current.tried(id)) current.propose(id);
    };
    for (auto const& near : earlier_.lookup(current.workload()).neighbours) {
      for (auto const& one : near.hints) offer(one.id);
    }
    for (auto const& levels : guesses_.at(current.workload().id)) {
      if (auto const id = current.space().find(levels)) offer(*id);
    }
    current.begin_stage(options_.arm);
    return false;
  }

  tune_options options_;
  std::string objective_;
  lineup entered_;
  /// Taken before any prompt is known, so that they do not depend on which shapes are tuned.
  controls model_controls_ = entered_.desk->controls();
  int arm_attempts_;
  fs::path folder_;
  std::map<std::string, known_tuning> known_;          ///< By workload.
  std::map<std::string, std::vector<point>> guesses_;  ///< The same.
  own_results earlier_;
};

TOURNEY_ENTRY tuning_session start_tuning(study_definition const& study, live_options live,
                                          tune_options const& options, resource_options resources) {
  if (options.limits.attempts < 1 || options.limits.seconds < 1) {
    throw error("the budget is zero; give it at least one attempt and one second");
  }
  if (!resources.corpus.folder.empty() && live.objective != time_objective) {
    throw error("a corpus holds times; leave it out to tune for " + live.objective);
  }
  if (!resources.priors.empty() && live.objective != time_objective) {
    throw error("a prior holds times; leave it out to tune for " + live.objective);
  }
  resources.corpus.in_study = false;
  live.preload = false;
  live.attempts = options.limits.attempts;
  live.sanitize = live.sanitize || options.sanitize;
  any_arm const strategy = arms_of(study, {options.arm}).front();
  lineup entered = enter_arms({strategy}, options.limits, resources);
  if (!resources.models.replies.empty() && !entered.desk->controls().empty()) {
    entered.controls["replies file"] = sha256(read_file(resources.models.replies));
  }
  auto venues = live_venues(study, live);
  auto shelf = std::make_shared<tuning_shelf>(study, options, live.objective, std::move(entered),
                                              strategy.attempts, venues);
  return {std::move(venues), [shelf](venue const& place) { return shelf->tune(place); },
          [shelf](venue const& place) { return shelf->explore(place); }};
}

}  // namespace tourney::detail
