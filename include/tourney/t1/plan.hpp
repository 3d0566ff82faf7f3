#pragma once

// What a worker needs of a T1 file, as plain data: nvcc compiles the code that takes it.

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tourney/family/family.hpp"
#include "tourney/family/host_array.hpp"
#include "tourney/search/knobs.hpp"
#include "tourney/support/entry.hpp"

namespace tourney::detail::t1 {

struct launch_size {
  std::array<unsigned, 3> grid{};
  std::array<unsigned, 3> block{};
  std::size_t shared_bytes = 0;
};

/// Where a vector's values come from.
struct filling {
  enum class kind { constant, normal, uniform, host };

  kind is = kind::constant;
  std::string constant{};  ///< The bytes of one value.
  double most = 1;         ///< Of uniform values, which start at 0.
  std::function<std::string()> host{};
};

struct argument {
  std::string name;
  number_type type{};
  std::size_t count = 1;  ///< Of numbers: a float4 is four.
  bool is_scalar = false;
  bool writable = false;
  bool fills_variable = false;  ///< It is also copied to the kernel's variable of its name.
  filling fill{};

  tolerance bounds = own_comparison;  ///< As it is, nothing is compared.
  std::optional<filling> expected{};
  /// What the file's ValidationMethod finds in a result beyond `bounds`; empty if nothing.
  std::function<std::string(host_array const& got)> objection{};

  [[nodiscard]] std::size_t bytes() const { return count * type.bytes; }
};

struct plan {
  std::vector<argument> arguments;
  std::function<launch_size(std::span<level const>)> size_at;
  bool fixed_inputs = false;  ///< The reference is stored, so a new seed must not change them.

  /// The kernel whose result is the reference, if there is one.
  std::string witness_module{};
  point witness_levels{};
  launch_size witness_size{};
};

/// From the brief that the driver sent.
TOURNEY_ENTRY plan plan_from(std::string const& sent);

}  // namespace tourney::detail::t1

#ifndef TOURNEY_PRECOMPILED
#include "tourney/t1/plan.ipp"
#endif
