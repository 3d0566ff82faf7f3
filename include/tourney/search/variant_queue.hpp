#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "tourney/search/workload.hpp"

namespace tourney::detail {

struct compile_report {
  double seconds = 0;   ///< The variant's share of its compiler's call, whenever that was made.
  bool cached = false;  ///< It was ready when it was asked for, so nobody waited those seconds.
  /// What the run that first asked for it waited: in the queue, and then for the whole call.
  double wait_seconds = seconds;
};

/// Gets variants ready while the GPU measures others. Asking is only a head start:
/// `evaluator::measure` waits for its own variant in any case, reports one that did not compile as
/// `not_launched`, and leaves compiling out of `cost_seconds`.
class variant_queue {
 public:
  /// Configs that share a variant share its ticket.
  using ticket = std::uint64_t;

  virtual ~variant_queue() = default;

  virtual ticket request(workload const& subject, config id) = 0;

  /// The same for a caller that does not need it yet, so that its time in the queue is no wait.
  virtual ticket request_ahead(workload const& subject, config id) { return request(subject, id); }

  /// Empty until the variant has compiled, or failed to.
  virtual std::optional<compile_report> poll(ticket asked) = 0;

  /// Returns once one of them is ready, or after `seconds`.
  virtual void wait(std::span<ticket const> asked, double seconds) = 0;

  /// Every request ends with this. A variant that nobody wants any more is not compiled.
  virtual void withdraw(ticket asked) = 0;

  /// How many requests at once use the compilers best, for a caller that knows all its configs.
  [[nodiscard]] virtual std::size_t appetite() const { return 1; }

  /// What is compiling and what is done, for a line of progress.
  [[nodiscard]] virtual std::string status() const { return {}; }
};

}  // namespace tourney::detail
