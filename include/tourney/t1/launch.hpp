#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "tourney/t1/call.hpp"
#include "tourney/t1/parameters.hpp"

namespace tourney::detail::t1 {

/// The two tuners that read T1 take the launch, the macros and random inputs from different keys.
enum class dialect { kernel_tuner, ktt };

inline constexpr std::array<char const*, 3> axes{"X", "Y", "Z"};

/// The parameter that Kernel Tuner takes for the block on this axis, in either case; or none.
inline std::string block_parameter(parameters const& all, std::size_t axis) {
  for (auto const& name :
       {"block_size_" + lower_case(axes[axis]), std::string("BLOCK_SIZE_") + axes[axis]}) {
    if (std::count(all.names.begin(), all.names.end(), name) > 0) return name;
  }
  return {};
}

/// Kernel Tuner needs a ProblemSize, and divides it by block sizes or GridDiv.
inline dialect dialect_of(field const& kernel, parameters const& all) {
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    bool const divided =
        kernel[std::string("GridDiv") + axes[axis]] || !block_parameter(all, axis).empty();
    if (kernel["ProblemSize"] && divided) return dialect::kernel_tuner;
  }
  return dialect::ktt;
}

inline std::vector<field> problem_size_of(field const& kernel) {
  field const size = kernel["ProblemSize"];
  auto sides = size.raw().is_array() ? size.items() : std::vector{size};
  if (sides.empty() || sides.size() > axes.size()) size.refuse("must have one to three sides");
  return sides;
}

/// The grid and the block of each config.
class launch_rules {
 public:
  /// Kernel Tuner's: the problem, divided and rounded up. Without `tiles`, a thread for each point.
  static launch_rules by_problem_size(field const& kernel, parameters const& all, bool tiles) {
    launch_rules rules(kernel, all, true);
    auto const sides = problem_size_of(kernel);
    for (std::size_t at = 0; at < axes.size(); ++at) {
      std::string const name = block_parameter(all, at);
      expression const block(!name.empty() ? name
                             : at == 0     ? "256"
                                           : "1",
                             kernel.origin(), all.names);
      auto& added = rules.axes_.emplace_back(
          axis{block, at < sides.size() ? sides[at].formula(all.names) : one()});
      for (auto const& divisor : kernel[std::string("GridDiv") + axes[at]].items()) {
        if (tiles) added.divisors.push_back(divisor.formula(all.names));
      }
      if (added.divisors.empty()) added.divisors = {block};
    }
    return rules;
  }

  /// KTT's: LocalSize, and GlobalSize in blocks, or in threads and rounded down.
  static launch_rules by_global_size(field const& kernel, parameters const& all) {
    launch_rules rules(kernel, all, false);
    bool const threads =
        kernel["GlobalSizeType"].choice({"CUDA", "OpenCL", "Vulkan"}, "CUDA") == "OpenCL";
    for (std::size_t at = 0; at < axes.size(); ++at) {
      auto const side = [&](char const* key) {
        field const given = kernel[key][axes[at]];
        return given || at == 0 ? given.formula(all.names) : one();
      };
      auto& added = rules.axes_.emplace_back(axis{side("LocalSize"), side("GlobalSize")});
      if (threads) added.divisors = {added.block};
    }
    return rules;
  }

  [[nodiscard]] launch_size at(std::span<value const> scope) const {
    launch_size size;
    for (std::size_t at = 0; at < axes_.size(); ++at) {
      long long blocks = axes_[at].extent.whole(scope);
      for (auto const& divisor : axes_[at].divisors) {
        long long const by = within(divisor.whole(scope), 1, "a divisor of the grid");
        blocks = rounds_up_ ? ceil_div(blocks, by) : blocks / by;
      }
      size.block[at] = within(axes_[at].block.whole(scope), 1, "a side of the block");
      size.grid[at] = within(blocks, 1, "a side of the grid");
    }
    size.shared_bytes = within(shared_.whole(scope), 0, "SharedMemory");
    return size;
  }

 private:
  struct axis {
    expression block;
    expression extent;
    std::vector<expression> divisors{};
  };

  launch_rules(field const& kernel, parameters const& all, bool rounds_up)
      : shared_(kernel["SharedMemory"] ? kernel["SharedMemory"].formula(all.names)
                                       : expression("0", "")),
        rounds_up_(rounds_up) {}

  static expression one() { return {"1", ""}; }

  static unsigned within(long long size, int least, char const* what) {
    if (size >= least && size <= std::numeric_limits<int>::max())
      return static_cast<unsigned>(size);
    throw error(fmt::format("{} is {}, and must be from {} to 2^31 - 1", what, size, least));
  }

  std::vector<axis> axes_;
  expression shared_;
  bool rounds_up_;
};

}  // namespace tourney::detail::t1
