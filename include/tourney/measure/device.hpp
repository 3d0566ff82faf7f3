#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "tourney/search/measurement.hpp"
#include "tourney/search/search_space.hpp"

namespace tourney::detail {

inline constexpr char const* time_objective = "time";

struct device_info {
  std::string model;
  int sm = 0;  ///< The compute capability: 90 is Hopper.
  std::string toolkit;
};

/// A failure that is the candidate's own.
struct candidate_failure : error {
  candidate_failure(outcome cause, std::string const& message, bool spoils = false)
      : error(message), status(cause), spoils_worker(spoils) {}
  outcome status;
  bool spoils_worker;  ///< It left the device or the inputs unfit for the next candidate.
};

/// How far the outputs are from the reference, in the measures of `tolerance`.
struct accuracy {
  double relative_l2 = 0;
  double worst = 0;
};

/// A deliberate mistake, and whether the check noticed it.
struct sabotage {
  std::string mistake;
  bool caught = false;
};

struct host_tensor {
  std::string name;
  std::string numpy_type;  ///< Such as "<f2".
  std::vector<int> extents;
  std::string bytes;
};

/// What a worker process drives: a GPU, or a script in tests.
class device {
 public:
  /// A prepared candidate, valid until `unload` or `open`.
  using slot = std::size_t;

  virtual ~device() = default;
  virtual device_info info() = 0;

  /// Makes a workload's inputs and its reference result.
  virtual void open(std::string const& workload_id) = 0;

  virtual slot load(std::span<level const> levels) = 0;
  virtual slot load_peer() = 0;
  virtual std::string peer_name() = 0;
  virtual void unload() = 0;

  /// One launch on poisoned outputs. Throws `candidate_failure` unless it passes.
  virtual accuracy check(slot candidate) = 0;

  /// One sample for each turn, in microseconds, each from a cold L2.
  virtual std::vector<double> time(std::span<slot const> turns) = 0;

  /// One sample of an objective other than time.
  virtual double sample(std::string const& objective, slot /*candidate*/) {
    throw error("this device cannot measure " + objective);
  }

  /// Breaks a correct candidate's result in several ways, to prove the check.
  virtual std::vector<sabotage> prove_check(slot candidate) = 0;

  /// The inputs, and the outputs of one launch.
  virtual std::vector<host_tensor> dump(slot candidate) = 0;
};

}  // namespace tourney::detail
