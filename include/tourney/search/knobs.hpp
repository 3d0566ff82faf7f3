#pragma once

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
