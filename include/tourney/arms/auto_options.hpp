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
  float choice = 0.11F;       ///< A knob of two values, or of names, has another value.
  float magnitude = 0.33F;    ///< A number goes from one end of its range to the other.
  float identity = 0.02F;     ///< A number changes at all: next values can behave very differently.
  float power_of_two = 0.2F;  ///< A number becomes, or stops being, a power of two.
  float product = 0.6F;       ///< That of two sizes changes by much of its range.
};

struct process_settings {
  feature_weights weights{};
  float noise = 0.03F;         ///< The typical share of the variance that no feature explains.
  float weight_spread = 0.7F;  ///< The prior deviation of the logarithm of a weight or the noise.
  int prior_configs = 20;      ///< How many results the belief in a variance of 1 is worth.
  int sampler_steps = 20;
};

/// How `auto` draws on a prior or a corpus. Speeds are shares of the best.
struct transfer_settings {
  belief trust{0.7F, 0.3F};    ///< The gain in speed here for a gain in the sources' consensus.
  float first_leeway = 0.15F;  ///< The doubt in each source's own part in that, at first,
  float leeway = 0.7F;         ///< and in the end.
  float speed_unit = 0.08F;    ///< How far a config's speed typically strays from the forecast.
  float settled_after = 10;    ///< Results after which scores are half of the usual kind.
  float patience = 24;  ///< Choices without gain that the closest kind of source may lead in a row.
  float rules_of_thumb = 0.3F;  ///< The weight that the guesses about sizes keep.
};

/// The settings of `auto`. See docs/search.md.
struct auto_options {
  process_settings process{};
  belief odd_size{-0.4F, 0.25F};
  belief extreme_value{-0.12F, 0.4F};
  belief lopsided{-0.1F, 0.4F};
  transfer_settings transfer{};
  std::size_t neighbours = 3;      ///< The most retrieved workloads that it uses.
  std::size_t hints_each = 32;     ///< The most configs of each that it learns from.
  std::size_t seeds_each = 0;      ///< Those that it measures in any case.
  float speed_share = 0.47F;       ///< Of a score; the rest is rank.
  float failure_quantile = 0.75F;  ///< Not the worst: the fastest configs often border on failure.
  float margin = 0.5F;             ///< By which a candidate must promise to beat the best score.
  std::size_t initial_configs = 3;
  std::size_t initial_candidates = 48;  ///< The draws of which each of those is the likeliest.
  std::size_t remembered = 96;
  std::size_t parents = 3;
  std::size_t random_candidates = 100;
  std::size_t joint_moves = 100;  ///< Candidates that change two or three knobs of a parent.
  std::size_t shortlist = 20;
  std::size_t climbers = 2;
  std::size_t values_per_knob = 32;

  [[nodiscard]] constexpr bool sound() const {
    return random_candidates > 0 && shortlist > 0 && remembered > 1 && failure_quantile >= 0 &&
           failure_quantile <= 1 && process.noise >= 0 && transfer.speed_unit > 0;
  }
};

}  // namespace tourney
