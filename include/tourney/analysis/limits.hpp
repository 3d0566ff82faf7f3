#pragma once

#include <cstddef>
#include <string>

#include "tourney/support/error.hpp"

namespace tourney::detail::analysis {

inline constexpr std::size_t max_arms = 32;
inline constexpr std::size_t max_workloads = 10'000;

inline void require_few_arms(std::size_t count) {
  if (count <= max_arms) return;
  throw error(std::to_string(count) + " arms are more than the limit of " +
              std::to_string(max_arms) + "; choose some with --arms");
}

inline void require_few_workloads(std::size_t count) {
  if (count <= max_workloads) return;
  throw error("the study has more than the limit of " + std::to_string(max_workloads) +
              " workloads; split it");
}

}  // namespace tourney::detail::analysis
