#pragma once

#include <vector>

#include "tourney/arms/arm.hpp"

/// Changes one knob of the best config so far, and now and then looks somewhere new.
struct hill_climber {
  static constexpr tourney::arm_traits traits{.name = "hill_climber"};

  static void search(tourney::run& run) {
    while (!run.done()) {
      bool const explore = !run.best() || run.history().size() < 5 || run.random().uniform() < 0.1;
      run.evaluate(explore ? run.draw_untried() : mutate(run, *run.best()->id));
    }
  }

  /// Every proposal costs an attempt, so it passes over what is invalid or was tried.
  static tourney::config mutate(tourney::run& run, tourney::config parent) {
    auto const& space = run.space();
    for (int draw = 0; draw < 100; ++draw) {
      std::vector<tourney::level> levels(space.levels(parent).begin(), space.levels(parent).end());
      auto const knob = run.random().below(levels.size());
      levels[knob] = tourney::level(run.random().below(space.knobs()[knob].values.size()));
      if (auto const id = space.find(levels); id && !run.tried(*id)) return *id;
    }
    return run.draw_untried();
  }
};
