#pragma once

// The parts of a kernel's call, as plain data.

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "tourney/family/family.hpp"
#include "tourney/family/host_array.hpp"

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

}  // namespace tourney::detail::t1
