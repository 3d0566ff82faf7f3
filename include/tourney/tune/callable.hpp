#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "tourney/ship/signature.hpp"
#include "tourney/tune/code_text.hpp"
#include "tourney/tune/table_plan.hpp"

namespace tourney::detail {

/// An exported family, as C and PyTorch see it.
struct callable : call_signature {
  any_family const* kind;
  std::string name;  ///< Of its dispatcher.
};

inline callable callable_of(any_family const& kind, std::vector<table_plan> const& plans) {
  std::vector<extents> tuned;
  for (auto const& row : plans.front().rows) tuned.push_back(row.first);
  try {
    if (kind.layout == nullptr) throw error("the study does not run it on a GPU");
    return {signature_of(kind.pattern, kind.layout, tuned), &kind, cpp_identifier(kind.name)};
  } catch (error const& cause) {
    throw error(fmt::format("{} can be called from C++ alone, since {}", kind.name, cause.what()));
  }
}

}  // namespace tourney::detail
