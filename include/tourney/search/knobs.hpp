#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace tourney {

/// A valid config, as its number in a search space.
using config = std::uint32_t;

/// A knob's value, as its position among the knob's values.
using level = std::uint16_t;

/// One level for each knob. It need not be a valid config.
using point = std::vector<level>;

namespace detail {
struct point_hash {
  std::size_t operator()(point const& levels) const {
    std::size_t hash = 0;
    for (level const at : levels) hash = (hash + at) * 0x9e3779b97f4a7c15ULL;
    return hash;
  }
};
}  // namespace detail

struct knob_value {
  enum class kind { number, boolean, name };
  kind is = kind::number;
  double number = 0;  ///< A boolean is 0 or 1; a name is its position.
  std::string text;   ///< As people write it: 128, true, row_major.
};

struct knob_info {
  std::string name;
  std::string text;  ///< What it does; empty in other tuners' files.
  std::vector<knob_value> values;
  bool compiled = false;  ///< A template argument, as opposed to a launch option.
};

}  // namespace tourney
