#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tourney/measure/device.hpp"
#include "tourney/search/clock.hpp"
#include "tourney/search/evaluator.hpp"

namespace tourney::detail {

/// Where a station gets its kernels.
class variant_source {
 public:
  virtual ~variant_source() = default;

  /// A control, by name and value, that changes whenever the code behind the workload does.
  [[nodiscard]] virtual std::pair<std::string, std::string> identity(
      workload const& subject) const = 0;
};

/// What only a real device can do. A candidate that fails is a `candidate_failure`.
class device_tools {
 public:
  struct peer_comparison {
    measurement ours;
    measurement theirs;
    std::string peer;
  };

  virtual ~device_tools() = default;

  virtual accuracy check(workload const& subject, config id) = 0;
  virtual std::vector<sabotage> prove_check(workload const& subject, config id) = 0;
  virtual peer_comparison compare_with_peer(workload const& subject, config id) = 0;
  virtual void dump(workload const& subject, config id, std::string const& folder) = 0;
};

/// All that measures: a GPU behind a worker, a user's evaluator, or a landscape. Copies share it.
struct station {
  std::shared_ptr<evaluator> measurer{};
  std::shared_ptr<variant_source const> variants{};
  std::shared_ptr<device_tools> tools{};  ///< Null without a device.
  timekeeping time = timekeeping::replayed;
  std::string timing{};  ///< The policy, in words.
  std::string toolkit{};

  [[nodiscard]] device_tools& device() const {
    if (!tools) throw error("this command needs the GPU evaluator; the study has its own");
    return *tools;
  }

  /// All about the station that shapes the workload's results.
  [[nodiscard]] std::map<std::string, std::string> controls_for(workload const& subject) const {
    std::map<std::string, std::string> all{variants->identity(subject)};
    if (time == timekeeping::live) all.insert({{"timing policy", timing}, {"toolkit", toolkit}});
    return all;
  }
};

}  // namespace tourney::detail
