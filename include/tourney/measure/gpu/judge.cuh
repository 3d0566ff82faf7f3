#pragma once

#include <bit>
#include <cmath>
#include <sstream>
#include <string>

#include "tourney/measure/device.hpp"
#include "tourney/measure/gpu/problem.cuh"
#include "tourney/measure/gpu/workspace.cuh"
#include "tourney/support/text.hpp"

namespace tourney::detail {

struct verdict {
  accuracy error;
  std::string mistake;  ///< Empty if every output is within its tolerance.
  std::string damage;   ///< Empty if nothing was written that must not be.
};

template <class Real>
void audit_reals(tensor const& output, void const* got, findings* found) {
  auto const& [scale, outlier, mask, slack] = output.stick;
  auto const narrow = [](double value) {
    return value > std::numeric_limits<Real>::max() ? std::numeric_limits<Real>::infinity()
                                                    : Real(value);
  };
  compare_reals<Real><<<audit_blocks(output.scalars()), audit_threads>>>(
      output.spec.type.judged, got, output.expected.get<Real>(), output.scalars(),
      {narrow(scale), narrow(outlier), narrow(mask), narrow(slack)},
      std::nextafter(Real(output.bounds.worst), Real(0)), found);
}

inline void audit_values(tensor const& output, findings* found) {
  device_memory copy;
  void const* const got = output.judged(output.memory.data(), copy);
  scalar const type = output.spec.type.judged;
  if (type == scalar::f64) return audit_reals<double>(output, got, found);
  if (!is_whole(type)) return audit_reals<float>(output, got, found);
  compare_wholes<<<audit_blocks(output.scalars()), audit_threads>>>(
      type, got, output.expected.get(), output.scalars(), found);
}

/// As in "y[3] is 0, not 1".
inline std::string difference_at(tensor const& output, std::size_t index) {
  device_memory copy;
  void const* const values = output.judged(output.memory.data(), copy);
  std::ostringstream words;
  auto const show = [&](auto element) {
    using narrow = decltype(element);
    using wide = typename wide_of<narrow>::type;
    narrow got{};
    wide want{};
    copy_bytes(&got, static_cast<narrow const*>(values) + index, sizeof got);
    copy_bytes(&want, output.expected.get<wide>() + index, sizeof want);
    words << output.position(index) << " is " << text_of(+static_cast<wide>(got)) << ", not "
          << text_of(+want);
  };
  scalar const type = output.spec.type.judged;
  if (type == scalar::f64) show(double{});
  if (type < scalar::f64) with_narrow(type, show);
  if (is_whole(type)) with_whole(type, show);
  return words.str();
}

inline void judge_values(tensor const& output, findings const& found, verdict& result) {
  tolerance const& bounds = output.bounds;
  double const worst = std::bit_cast<double>(found.worst);
  if (is_whole(output.spec.type.judged)) {
    if (worst > bounds.absolute) result.mistake = difference_at(output, index_in(found.worst_at));
    return;
  }
  double const relative_l2 =
      found.squared_error == 0 ? 0 : std::sqrt(found.squared_error / found.squared_expected);
  result.error = {std::max(result.error.relative_l2, relative_l2),
                  std::max(result.error.worst, worst)};
  if (relative_l2 <= bounds.relative_l2 && worst <= bounds.worst) return;

  std::ostringstream words;
  words.precision(4);
  words << difference_at(output, index_in(found.worst_at));
  if (std::isfinite(worst)) {
    words << "; relative L2 error " << relative_l2 << " (bound " << bounds.relative_l2
          << "), worst " << worst << " (bound " << bounds.worst << ") at a scale of "
          << output.stick.scale;
  } else {
    words << ": it is unwritten, or not finite";
  }
  result.mistake = words.str();
}

/// Inspects all memory that a launch could reach, with one trip to the device.
inline verdict judge(problem const& data, workspace const& scratch) {
  auto const found = gather(data.all().size() + scratch.regions().size(), [&](findings* slot) {
    for (auto const& entry : data.all()) {
      if (!entry.is_result()) audit_contents(entry.memory, slot);
      if (entry.is_result() && entry.bounds.compared) audit_values(entry, slot);
      audit_guards(entry.memory, slot++);
    }
    for (auto const& region : scratch.regions()) {
      if (region.zeroed) audit_contents(region.memory, slot);
      audit_guards(region.memory, slot++);
    }
  });

  verdict result;
  auto next = found.begin();
  for (auto const& entry : data.all()) {
    if (entry.is_result() && entry.bounds.compared) judge_values(entry, *next, result);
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
