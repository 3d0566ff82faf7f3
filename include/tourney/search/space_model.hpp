#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tourney/search/knobs.hpp"

namespace tourney::detail {

/// The rules of a space that is too large to list. Threads may share it.
class space_model {
 public:
  virtual ~space_model() = default;

  [[nodiscard]] virtual std::size_t rules() const = 0;

  /// How many rules hold before the first that does not. Those after it are not asked, since they
  /// may rely on it, as a division does on its divisor.
  [[nodiscard]] virtual std::size_t rules_met(std::span<level const> levels) const = 0;

  /// The same for each level of one knob from `first` on, as many as `met` holds. A model that can
  /// change one knob cheaply overrides this.
  virtual void rules_met_along(point levels, std::size_t knob, level first,
                               std::span<std::uint16_t> met) const {
    levels[knob] = first;
    for (auto& count : met) {
      count = static_cast<std::uint16_t>(rules_met(levels));
      ++levels[knob];
    }
  }
};

}  // namespace tourney::detail
