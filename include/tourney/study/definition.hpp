#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tourney/analysis/paired.hpp"
#include "tourney/arms/arm.hpp"
#include "tourney/family/describe.hpp"
#include "tourney/measure/server.hpp"
#include "tourney/retrieval/embedder.hpp"

namespace tourney::detail {

class compile_pool;
struct worker_options;

/// A program's policies without their types: all that the commands need. The `tourney` command is
/// one without families.
struct study_definition {
  std::vector<any_family> families;
  std::vector<std::string> workloads;
  std::vector<any_arm> arms;
  budget limits;
  int repetitions = 5;
  std::vector<detail::statistics> statistics;    ///< Its own, if any. Campaigns take the first.
  std::shared_ptr<any_embedder const> embedder;  ///< Its own, if any.

  /// Either a device to drive in a worker process, or the user's own evaluator and its name.
  device_factory make_device;
  std::function<std::unique_ptr<evaluator>()> make_evaluator;
  std::string evaluator_name;
  bool on_demand = false;
  std::string recipe;  ///< How it was compiled, if the build recorded that.
  int cuda_major = 0;  ///< Of the toolkit that built the device.
  /// By workload, for families that are made at run time: see `brief_module`.
  std::map<std::string, std::function<std::string(workload const&, worker_options const&)>> briefs;
  /// By workload, for those whose reference is a kernel that is compiled beside their variants.
  std::map<std::string, std::function<void(workload const&, compile_pool const&)>>
      compile_reference;
  std::map<std::string, std::string> units{{time_objective, "us"}};  ///< By objective.
};

}  // namespace tourney::detail
