#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "tourney/search/search_space.hpp"
#include "tourney/support/random.hpp"

namespace tourney {

/// A config that was tried, as a classifier learns from it.
struct example {
  config id = 0;
  bool good = false;
  double weight = 1;
};

/// What a classifier makes of a config.
struct forecast {
  double probability = 0;  ///< That it is good.
  /// The cell that holds it in each of the model's partitions of the space, such as its leaf in
  /// each tree. Configs that share many are alike. May be empty.
  std::vector<std::size_t> leaves{};
};

/// The classifier of `lfbo`. `deciding_knobs` draws some knobs that the forecast for a config
/// depends on, or none if the model cannot tell. `describe` names its settings for the manifest.
template <class Model>
concept surrogate = std::semiregular<Model> &&
    requires(Model model, Model const fitted, search_space const& space,
             std::span<example const> examples, std::span<level const> levels,
             random_stream& random) {
  model.fit(space, examples, random);
  { fitted.predict(levels) } -> std::same_as<forecast>;
  { fitted.deciding_knobs(levels, random) } -> std::same_as<std::vector<std::size_t>>;
  { fitted.describe() } -> std::convertible_to<std::string>;
};

}  // namespace tourney
