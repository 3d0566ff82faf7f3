#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tourney/search/measurement.hpp"
#include "tourney/search/search_space.hpp"

namespace tourney::detail {

inline constexpr char const* time_objective = "time";

/// Bytes that outputs and scratch hold before a checked launch. The first is NaN in every
/// floating-point type; but max() skips NaN, and in an integer it is only -1. So winners also meet
/// a huge value, and zero.
inline constexpr std::array<int, 3> poisons{0xff, 0x7b, 0x00};

/// Which inputs a workload gets, and what lies around them. Searches use the default.
struct input_set {
  std::uint64_t seed = 0;
  int hard_input = 0;
  int guard_poison = poisons[0];
  bool guarded = true;  ///< Guard zones would hide a stray read from a sanitizer.

  bool operator==(input_set const&) const = default;
};

/// What a family says of an open workload.
struct opened_workload {
  std::string peer;
  std::vector<std::string> hard_inputs;
};

struct device_info {
  std::string model;
  int sm = 0;  ///< The compute capability: 90 is Hopper.
  std::string toolkit;
  int multiprocessors = 0;
};

/// A failure that is the candidate's own.
struct candidate_failure : error {
  candidate_failure(outcome cause, std::string const& message, bool spoils = false)
      : error(message), status(cause), spoils_worker(spoils) {}
  [[nodiscard]] candidate_failure in_context(std::string const& when) const {
    return {status, when + ", " + what(), spoils_worker};
  }

  outcome status;
  bool spoils_worker;  ///< It left the device or the inputs unfit for the next candidate.
};

/// How far the outputs are from the reference, in the measures of `tolerance`.
struct accuracy {
  double relative_l2 = 0;
  double worst = 0;
};

inline accuracy larger_of(accuracy a, accuracy b) {
  return {std::max(a.relative_l2, b.relative_l2), std::max(a.worst, b.worst)};
}

/// A deliberate mistake, and whether the check noticed it.
struct sabotage {
  std::string mistake;
  bool caught = false;
};

struct host_tensor {
  std::string name;
  std::string numpy_type;  ///< Such as "<f2".
  std::vector<long long> extents;
  std::string bytes;
};

/// Where a variant that was compiled on demand lies. Both are empty for one that was compiled
/// ahead.
struct variant_address {
  std::string module;
  std::string entry;
};

/// The name under which a workload's brief is installed before it opens, if it has one: all that
/// the worker must know of a family that was not compiled into it.
inline constexpr char const* brief_module = "brief";

/// What a worker process drives: a GPU, or a script in tests.
class device {
 public:
  /// A prepared candidate, valid until `unload` or `open`.
  using slot = std::size_t;

  virtual ~device() = default;

  /// Workers whose devices have the same id take turns. Empty if they need not.
  virtual std::string id() { return {}; }

  /// Comes before all that follows, in the first turn, since it may disturb another's times.
  virtual void start() {}

  virtual device_info info() = 0;

  /// Makes a workload's inputs and its reference result.
  virtual opened_workload open(std::string const& workload_id, input_set const& kind) = 0;

  /// Takes in a module that was compiled on demand, for as long as the process lives.
  virtual void install(std::string const& module, std::string const& code) = 0;

  virtual slot load(std::span<level const> levels, variant_address const& variant) = 0;
  virtual slot load_peer() = 0;
  virtual void unload() = 0;

  /// One launch on poisoned outputs. Throws `candidate_failure` unless it passes.
  virtual accuracy check(slot candidate, int poison) = 0;

  /// The same on a stream that is ordered with no other, and is still busy when the launch comes.
  virtual void check_order(slot candidate) = 0;

  /// Whether the candidate's `prepare` fills GPU memory that is not its own, such as __constant__.
  virtual bool shares_state(slot candidate) = 0;

  /// Whether another process is using the GPU. Finding out takes milliseconds, so unless it is
  /// `thorough` it looks only now and then, or when the last samples had to wait.
  virtual bool is_shared(bool thorough) = 0;

  /// One sample for each turn, in microseconds, each from a cold L2.
  virtual std::vector<double> time(std::span<slot const> turns) = 0;

  /// Throws if a launch leaves work on another stream, which only the timer can see.
  virtual void check_streams(slot candidate) { time(std::vector(2, candidate)); }

  /// One sample of an objective other than time. Its last launch is checked.
  virtual double sample(std::string const& objective, slot /*candidate*/) {
    throw error("this device cannot measure " + objective);
  }

  /// Breaks a correct candidate's result in several ways, to prove the check.
  virtual std::vector<sabotage> prove_check(slot candidate) = 0;

  /// The inputs, and the outputs of one launch.
  virtual std::vector<host_tensor> dump(slot candidate) = 0;
};

}  // namespace tourney::detail
