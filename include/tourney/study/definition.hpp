#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tourney/arms/arm.hpp"
#include "tourney/family/describe.hpp"
#include "tourney/measure/server.hpp"

namespace tourney::detail {

/// A study without its types: all that the commands need.
struct study_definition {
  std::vector<any_family> families;
  std::vector<std::string> workloads;
  std::vector<any_arm> arms;
  budget limits;
  int repetitions = 0;

  /// Either a device to drive in a worker process, or the user's own evaluator and its name.
  device_factory make_device;
  std::function<std::unique_ptr<evaluator>()> make_evaluator;
  std::string evaluator_name;
  std::map<std::string, std::string> units{{time_objective, "us"}};  ///< By objective.
};

}  // namespace tourney::detail
