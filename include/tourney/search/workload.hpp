#pragma once

#include <string>
#include <vector>

#include "tourney/search/search_space.hpp"

namespace tourney {

struct dimension {
  std::string name;
  long long extent = 0;
  bool operator==(dimension const&) const = default;
};

/// One kernel on one shape and GPU model, as plain data. A workload from another tuner's file may
/// have only an id, a family and a space.
struct workload {
  std::string id;
  std::string family;
  std::string summary;
  std::string types;
  std::string source;
  std::string checks;  ///< The error bounds that a candidate must meet, in words.
  std::string gpu;     ///< As the driver names it: "NVIDIA H100 80GB HBM3".
  std::vector<dimension> shape;
  std::vector<std::string> rules;
  search_space space;
};

}  // namespace tourney
