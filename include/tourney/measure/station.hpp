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
#include "tourney/search/variant_queue.hpp"

namespace tourney::detail {

/// Where a station gets its kernels.
class variant_source {
 public:
  virtual ~variant_source() = default;

  /// A control, by name and value, that changes whenever the code behind the workload does.
  [[nodiscard]] virtual std::pair<std::string, std::string> identity(
      workload const& subject) const = 0;
};

/// A control of all that a device has judged: change it when the check grows stricter.
inline constexpr char const* check_policy =
    "each type in its own precision; winners on 200 launches, three poisons, a fresh process, "
    "other "
    "and hard inputs";

/// What only a real device can do. A candidate that fails is a `candidate_failure`.
class device_tools {
 public:
  struct peer_comparison {
    measurement ours;
    measurement theirs;
    std::string peer;
  };

  virtual ~device_tools() = default;

  /// All that a winner must pass, beyond a candidate's one launch: see `check_policy`.
  virtual void scrutinise(workload const& subject, config id) = 0;

  virtual std::vector<std::string> hard_inputs(workload const& subject) = 0;
  /// On the ordinary inputs, or on one of those, from 1.
  virtual accuracy check(workload const& subject, config id, int hard_input) = 0;
  /// Whether its `prepare` fills GPU memory that all launchers of its family share.
  virtual bool shares_state(workload const& subject, config id) = 0;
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
  bool sanitized = false;
  std::shared_ptr<variant_queue> compiler{};  ///< Null if every variant is ready.
  int in_flight = 1;  ///< How many proposals a run may have waiting for their variants.
  /// In a study, a run pays for a cached variant too, so that no arm gains from those before it.
  bool charges_cached = true;
  int multiprocessors = 0;  ///< 0 if unknown.

  [[nodiscard]] device_tools& device() const {
    if (!tools) throw error("this command needs the GPU evaluator; the study has its own");
    return *tools;
  }

  /// For the end of a line of progress.
  [[nodiscard]] std::string compiling() const { return compiler ? "; " + compiler->status() : ""; }

  /// All about the station that shapes the workload's results.
  [[nodiscard]] std::map<std::string, std::string> controls_for(workload const& subject) const {
    std::map<std::string, std::string> all{variants->identity(subject)};
    if (time == timekeeping::live) all.insert({{"timing policy", timing}, {"toolkit", toolkit}});
    if (tools) all.emplace("check policy", check_policy);
    if (in_flight > 1) all.emplace("in flight", std::to_string(in_flight));
    if (sanitized) all.emplace("sanitizer", "memcheck, racecheck");
    return all;
  }
};

}  // namespace tourney::detail
