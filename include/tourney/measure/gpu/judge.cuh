#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <sstream>
#include <string>

#include "tourney/family/family.hpp"
#include "tourney/measure/gpu/problem.cuh"
#include "tourney/measure/gpu/workspace.cuh"
#include "tourney/measure/device.hpp"

namespace tourney::detail {

struct verdict {
  accuracy error;
  std::string mistake;  ///< Empty if every output is within the tolerance.
  std::string damage;   ///< Empty if nothing was written that must not be.
};

inline void judge_values(tensor const& output, findings const& found, tolerance bounds,
                         verdict& result) {
  double const relative_l2 = std::sqrt(found.squared_error / found.squared_expected);
  double const worst = std::bit_cast<float>(static_cast<unsigned>(found.worst >> 32));
  result.error = {std::max(result.error.relative_l2, relative_l2),
                  std::max(result.error.worst, worst)};
  if (relative_l2 <= bounds.relative_l2 && worst <= bounds.worst) return;

  std::size_t const index = static_cast<unsigned>(found.worst);
  float expected = 0;
  copy_bytes(&expected, output.expected.get<float>() + index, sizeof expected);
  std::ostringstream words;
  words.precision(4);
  with_elements(output.spec.type, output.memory.data(), [&]<class T>(T const* values) {
    T got{};
    copy_bytes(&got, values + index, sizeof got);
    words << output.position(index) << " is " << static_cast<float>(got) << ", not " << expected;
  });
  if (std::isfinite(worst)) {
    words << "; relative L2 error " << relative_l2 << " (bound " << bounds.relative_l2
          << "), worst " << worst << " (bound " << bounds.worst << ")";
  } else {
    words << ": it is unwritten, or not finite";
  }
  result.mistake = words.str();
}

/// Inspects all memory that a launch could reach, with one trip to the device.
inline verdict judge(problem const& data, workspace const& scratch, tolerance bounds) {
  auto const found =
      gather_findings(data.all().size() + scratch.regions().size(), [&](findings* slot) {
        for (auto const& entry : data.all()) {
          audit_guards(entry.memory, slot);
          if (entry.is_result()) {
            audit_values(entry.spec.type, entry.memory.data(), entry.expected.get<float>(),
                         entry.spec.count(), static_cast<float>(entry.expected_rms), slot++);
          } else {
            audit_contents(entry.memory, slot++);
          }
        }
        for (auto const& region : scratch.regions()) {
          if (region.zeroed) audit_contents(region.memory, slot);
          audit_guards(region.memory, slot++);
        }
      });

  verdict result;
  auto next = found.begin();
  for (auto const& entry : data.all()) {
    if (entry.is_result()) judge_values(entry, *next, bounds, result);
    if (next->checksum != entry.checksum) result.damage = "it changed the input " + entry.spec.name;
    if (next++->guard_broken != 0) result.damage = "it wrote past an end of " + entry.spec.name;
  }
  for (; next != found.end(); ++next) {
    if (next->checksum != 0) result.mistake = "it did not leave its zeroed scratch at zero";
    if (next->guard_broken != 0) result.damage = "it wrote past an end of its scratch";
  }
  return result;
}

}  // namespace tourney::detail
