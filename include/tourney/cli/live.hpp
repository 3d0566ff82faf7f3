#pragma once

#include <CLI/CLI.hpp>
#include <memory>
#include <string>
#include <vector>

#include "tourney/study/selection.hpp"
#include "tourney/measure/code_digest.hpp"
#include "tourney/measure/sampling.hpp"
#include "tourney/measure/worker_evaluator.hpp"

namespace tourney::detail {

struct live_options {
  std::vector<std::string> workloads;
  double candidate_seconds = 10;
  /// Loads all kernels when a worker starts, so that no run pays for a first launch. Off for
  /// peers, whose libraries hold thousands.
  bool preload = true;
  std::string objective = time_objective;
};

inline void add_workload_flag(CLI::App& command, std::vector<std::string>& patterns) {
  command
      .add_option("--workloads", patterns,
                  "Globs, family names, or ids of any shape, separated by commas (default: all)")
      ->delimiter(',');
}

inline void add_limit_flag(CLI::App& command, live_options& options) {
  command
      .add_option("--candidate-seconds", options.candidate_seconds,
                  "How long a candidate may take before it counts as hung")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
}

inline void add_objective_flag(CLI::App& command, live_options& options) {
  command
      .add_option("--objective", options.objective, "What to minimise: time, energy, or your own")
      ->capture_default_str();
}

inline void add_live_flags(CLI::App& command, live_options& options) {
  add_workload_flag(command, options.workloads);
  add_limit_flag(command, options);
}

/// The study's evaluator, found to work, and the chosen workloads that it can run.
struct live_bench {
  std::shared_ptr<evaluator> measurer;
  std::vector<workload> workloads;
  std::string timing;
  std::string toolkit;

  [[nodiscard]] worker_evaluator& worker() const {
    auto* const found = dynamic_cast<worker_evaluator*>(measurer.get());
    if (found == nullptr)
      throw error("this command needs the GPU evaluator; the study has its own");
    return *found;
  }
};

inline live_bench connect(study_definition const& study, live_options const& options) {
  if (!study.units.contains(options.objective)) {
    std::vector<std::string> names;
    for (auto const& entry : study.units) names.push_back(entry.first);
    throw error(fmt::format("there is no objective {}; this study has {}", options.objective,
                            fmt::join(names, ", ")));
  }
  auto chosen = select_workloads(study, options.workloads);
  if (study.make_evaluator) {
    for (auto& subject : chosen) subject.gpu = study.evaluator_name;
    return {study.make_evaluator(), std::move(chosen), study.evaluator_name, ""};
  }

  auto worker = std::make_shared<worker_evaluator>(worker_options{
      .command = {"/proc/self/exe", std::string(worker_flag)},
      .variables = {options.preload ? "CUDA_MODULE_LOADING=EAGER" : "CUDA_MODULE_LOADING=LAZY"},
      .objective = options.objective,
      .candidate_seconds = options.candidate_seconds});
  device_info found;
  try {
    found = worker->info();
  } catch (candidate_failure const& cause) {
    throw error(
        fmt::format("no usable GPU: {}.\nUse a machine that has one, or replay landscapes with run "
                    "--replay DIR.",
                    cause.what()));
  }
  live_bench bench{worker,
                   {},
                   timing_policy,
                   fmt::format("{}, GPU code {}", found.toolkit, device_code_digest())};
  for (auto& subject : chosen) {
    about const needs = find_family(study, subject.family)->about;
    if (found.sm < needs.oldest_sm || found.sm > needs.newest_sm) {
      fmt::print(stderr, "Skipping {}: it needs sm_{} or {}, and the {} is sm_{}.\n", subject.id,
                 found.sm < needs.oldest_sm ? needs.oldest_sm : needs.newest_sm,
                 found.sm < needs.oldest_sm ? "newer" : "older", found.model, found.sm);
      continue;
    }
    subject.gpu = found.model;
    bench.workloads.push_back(std::move(subject));
  }
  if (bench.workloads.empty()) throw error("none of these workloads runs on the " + found.model);
  return bench;
}

/// Calls `work` for each workload. One that fails is reported and does not stop the others, but
/// the command fails in the end.
template <class Work>
void for_each_workload(std::vector<workload> const& chosen, Work const& work) {
  std::vector<std::string> failed;
  for (auto const& subject : chosen) {
    try {
      work(subject);
    } catch (error const& cause) {
      if (chosen.size() == 1) throw;
      fmt::print(stderr, "{}: {}\n", subject.id, cause.what());
      failed.push_back(subject.id);
    }
    std::fflush(stdout);
  }
  if (!failed.empty()) throw error(fmt::format("failed: {}", fmt::join(failed, ", ")));
}

}  // namespace tourney::detail
