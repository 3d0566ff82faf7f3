#pragma once

#include <cstddef>

namespace tourney {

/// A normal prior, in standard deviations of the scores.
struct belief {
  float mean = 0;
  float deviation = 0;
};

/// The typical weight of each kind of feature.
struct feature_weights {
  float choice = 0.12F;     ///< A knob of two values, or of names, has another value.
  float magnitude = 0.55F;  ///< A number goes from one end of its range to the other.
  float identity = 0.02F;   ///< A number changes at all: next values can behave very differently.
  float power_of_two = 0.07F;  ///< A number becomes, or stops being, a power of two.
};

struct process_settings {
  feature_weights weights{};
  float noise = 0.04F;         ///< The typical share of the variance that no feature explains.
  float weight_spread = 1.2F;  ///< The prior deviation of the logarithm of a weight or the noise.
  int prior_configs = 4;       ///< How many results the belief in a variance of 1 is worth.
  int sampler_steps = 20;
};

/// The settings of `auto`. See docs/search.md.
struct auto_options {
  process_settings process{};
  belief odd_size{-0.5F, 0.4F};
  belief extreme_value{-0.12F, 0.1F};
  belief precedent{0.5F, 0.4F};
  std::size_t neighbours = 3;      ///< The most retrieved workloads that it uses.
  std::size_t hints_each = 32;     ///< The most configs of each that it learns from.
  std::size_t seeds_each = 1;      ///< Those that it measures.
  float speed_share = 0.4F;        ///< Of a score; the rest is rank.
  float failure_quantile = 0.75F;  ///< Not the worst: the fastest configs often border on failure.
  std::size_t initial_configs = 3;
  std::size_t remembered = 96;
  std::size_t parents = 3;
  std::size_t random_candidates = 100;
  std::size_t shortlist = 20;
  std::size_t climbers = 2;
  std::size_t values_per_knob = 32;

  [[nodiscard]] constexpr bool sound() const {
    return random_candidates > 0 && shortlist > 0 && remembered > 1 && failure_quantile >= 0 &&
           failure_quantile <= 1 && process.noise >= 0;
  }
};

}  // namespace tourney
