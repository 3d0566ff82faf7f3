#pragma once

#include "tourney/compile/machine.hpp"
#include "tourney/measure/code_digest.hpp"
#include "tourney/measure/sampling.hpp"
#include "tourney/measure/variant_sources.hpp"
#include "tourney/measure/worker_evaluator.hpp"
#include "tourney/study/compilers.hpp"
#include "tourney/study/selection.hpp"
#include "tourney/study/venues.hpp"

namespace tourney::detail {

inline std::shared_ptr<variant_source const> variants_ahead(study_definition const& study) {
  std::map<std::string, std::string> digests;
  for (auto const& kind : study.families) digests[kind.name] = code_digest(kind.tag_name);
  return std::make_shared<compiled_ahead>(std::move(digests));
}

TOURNEY_ENTRY std::shared_ptr<variant_source const> variants_of_family(
    study_definition const& study, std::string const& family) {
  if (!study.on_demand) return variants_ahead(study);
  // The identity of a plain source is the same for any GPU, and its build need not have named one.
  return std::make_shared<compiled_on_demand>(study, std::set{family},
                                              find_family(study, family)->source ? 90 : 0);
}

inline void require_objective(study_definition const& study, std::string const& objective) {
  if (study.units.contains(objective)) return;
  std::vector<std::string> names;
  names.reserve(study.units.size());
  for (auto const& entry : study.units) names.push_back(entry.first);
  throw error(fmt::format("there is no objective {}; this study has {}", objective,
                          fmt::join(names, ", ")));
}

inline std::shared_ptr<worker_evaluator> make_worker(study_definition const& study,
                                                     live_options const& options) {
  if (!study.make_device) {
    throw error(
        "this command runs kernels, and this program was built without CUDA. Build tourney where "
        "nvcc is found, or give your own tool_main t1_on_gpu, as in docs/t1.md");
  }
  auto const brief = [briefs = study.briefs](workload const& subject,
                                             worker_options const& worker) {
    return briefs.contains(subject.id) ? briefs.at(subject.id)(subject, worker) : "";
  };
  if (options.sanitize) require_sanitizer();
  return std::make_shared<worker_evaluator>(
      worker_options{.program = {.command = {"/proc/self/exe", std::string(worker_flag)},
                                 .variables = {options.preload ? "CUDA_MODULE_LOADING=EAGER"
                                                               : "CUDA_MODULE_LOADING=LAZY"}},
                     .objective = options.objective,
                     .candidate_seconds = options.candidate_seconds,
                     .sanitize = options.sanitize,
                     .brief = brief});
}

inline void start_compilers(station& where, worker_evaluator& worker, study_definition const& study,
                            std::vector<venue> const& venues, int sm, live_options const& options) {
  std::set<std::string> families;
  for (auto const& place : venues) families.insert(place.subject.family);
  auto const variants = std::make_shared<compiled_on_demand>(study, families, sm);
  compile_options limits = options.compiling;
  if (limits.compilers == 0) limits.compilers = usual_compilers(true);
  auto const pool = variants->start(limits);
  worker.use(pool);
  where.variants = variants;
  where.compiler = pool;
  // More fill the compilers' batches, but an arm needs some rounds of results to learn from.
  constexpr int fewest_rounds = 4;
  int const usual =
      std::max(2, std::min(options.attempts / fewest_rounds, static_cast<int>(pool->width())));
  where.in_flight = options.in_flight > 0 ? options.in_flight : usual;
}

inline bool runs_on(device_info const& gpu, about const& needs, std::string const& id) {
  bool const too_old = gpu.sm < needs.oldest_sm;
  if (!too_old && gpu.sm <= needs.newest_sm) return true;
  fmt::print(stderr, "Skipping {}: it needs sm_{} or {}, and the {} is sm_{}.\n", id,
             too_old ? needs.oldest_sm : needs.newest_sm, too_old ? "newer" : "older", gpu.model,
             gpu.sm);
  return false;
}

TOURNEY_ENTRY std::vector<venue> live_venues(study_definition const& study,
                                             live_options const& options) {
  require_objective(study, options.objective);
  auto venues = planned_venues(study, options.workloads, "");
  station where{.time = timekeeping::live};
  if (study.make_evaluator) {
    if (options.sanitize) throw error("--sanitize needs the GPU evaluator; the study has its own");
    where.measurer = study.make_evaluator();
    where.multiprocessors = where.measurer->multiprocessors();
    where.timing = study.evaluator_name;
  } else {
    auto const worker = make_worker(study, options);
    device_info const gpu = worker->info();
    where.measurer = worker;
    where.tools = worker;
    where.timing = timing_policy;
    where.toolkit = gpu.toolkit;
    where.multiprocessors = gpu.multiprocessors;
    where.sanitized = options.sanitize;
    std::erase_if(venues, [&](venue const& place) {
      return !runs_on(gpu, find_family(study, place.subject.family)->about, place.subject.id);
    });
    if (venues.empty()) throw error("none of these workloads runs on the " + gpu.model);
    for (auto& place : venues) place.subject.gpu = gpu.model;
    if (study.on_demand) start_compilers(where, *worker, study, venues, gpu.sm, options);
  }
  if (!study.on_demand) where.variants = variants_ahead(study);
  for (auto& place : venues) place.where = where;
  return venues;
}

TOURNEY_ENTRY std::vector<venue> planned_venues(study_definition const& study,
                                                std::vector<std::string> const& patterns,
                                                std::string const& gpu) {
  std::vector<venue> venues;
  for (auto& subject : select_workloads(study, patterns)) {
    subject.gpu = study.make_evaluator ? study.evaluator_name : gpu;
    venues.push_back({std::move(subject), {}});
  }
  return venues;
}

}  // namespace tourney::detail
