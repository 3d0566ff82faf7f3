#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "tourney/search/workload.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

/// Turns the variants of one family into modules, in a child process. Threads share it.
class variant_compiler {
 public:
  virtual ~variant_compiler() = default;

  /// A digest of the family's code and of how it is compiled, but for the GPU that it is for.
  [[nodiscard]] virtual std::string identity() const = 0;

  /// What else all its modules depend on, such as the architecture.
  [[nodiscard]] virtual std::string target() const = 0;

  /// All that is particular to a config's variant, as text that only `command` reads.
  [[nodiscard]] virtual std::string order_for(workload const& subject, config id) const = 0;

  /// The name under which a module holds that variant.
  [[nodiscard]] virtual std::string entry_of(std::string const& order) const = 0;

  /// How many variants may share a module, and with it the fixed cost of a call.
  [[nodiscard]] virtual std::size_t largest_batch() const { return 1; }

  /// A command that writes their module to `folder / "module"`. The folder is its own, for whatever
  /// else it needs. It fails with a line that holds "error".
  [[nodiscard]] virtual std::vector<std::string> command(std::span<std::string const> orders,
                                                         fs::path const& folder) const = 0;

  /// Throws if the code is no longer that of `identity()`.
  virtual void require_unchanged() const {}
};

}  // namespace tourney::detail
