#pragma once

// Slow to compile: include it from .ipp files only.

#include <atomic>
#include <memory>
#include <utility>

#include "tourney/t1/census.hpp"

namespace tourney::detail::t1 {

/// The conditions of a space that is too large to list. One that has no value refuses the config.
class condition_model final : public space_model {
 public:
  explicit condition_model(parameters all) : all_(std::move(all)) {}

  [[nodiscard]] std::size_t rules() const override { return all_.conditions.size(); }

  [[nodiscard]] std::size_t rules_met(std::span<level const> levels) const override {
    auto const scope = all_.scope_at(levels);
    std::size_t steps = scope.size();
    std::size_t met = 0;
    try {
      while (met < rules() && all_.conditions[met](scope, steps).truth()) ++met;
    } catch (error const&) {
    }
    if (met == rules()) {
      steps_in_vain_ = 0;
    } else if ((steps_in_vain_ += steps) > census::usual_steps) {
      throw error("a long search finds no config that meets all of the file's conditions");
    }
    return met;
  }

 private:
  parameters all_;
  mutable std::atomic<std::size_t> steps_in_vain_ = 0;
};

/// Listed if it can be.
inline search_space space_of(parameters const& all, census const& counted) {
  if (auto table = counted.table()) return {all.knobs, std::move(*table), all.preferred};
  return {all.knobs, std::make_shared<condition_model>(all), all.preferred};
}

/// Exact wherever the census came to its end, however many they are.
inline config_count count_configs(parameters const& all) {
  census const counted(all);
  if (auto const exact = counted.count()) return {*exact, *exact <= 0x1p53};
  return space_of(all, counted).count();
}

}  // namespace tourney::detail::t1
