#pragma once

#include <memory>

#include "tourney/compile/nvrtc.hpp"
#include "tourney/t1/agreement.hpp"
#include "tourney/t1/brief.hpp"
#include "tourney/t1/overrides.hpp"
#include "tourney/t1/study.hpp"
#include "tourney/t1/workload.hpp"

namespace tourney::detail::t1 {

/// With the macros of the default config.
inline std::string reference_module(description const& file, workload const& subject,
                                    compile_pool const& variants) {
  auto const& usual = dynamic_cast<nvrtc_compiler const&>(variants.compiler_of(subject));
  compile_pool own(
      {{subject.family, std::make_shared<nvrtc_compiler>(usual.sibling(file.source(true)))}},
      std::make_shared<compile_cache>(), {.compilers = 1});
  auto const built = own.obtain(subject, *subject.space.default_config());
  if (!built->failure.empty())
    throw error("the reference kernel does not compile: " + built->failure);
  return built->code;
}

inline std::string brief_of(description const& file, std::string const& data,
                            workload const& subject, worker_options const& options) {
  auto const with_witness = [&](config id, std::string module) {
    auto const levels = subject.space.levels(id);
    return brief{file.document, file.path, data, {levels.begin(), levels.end()}, std::move(module)}
        .text();
  };
  auto const like = [&](config id) {
    return with_witness(id, options.pool->obtain(subject, id)->code);
  };
  if (file.judged_by == reference::agreement)
    return like(agreement(subject, options, like).witness());
  bool const by_kernel = file.judged_by == reference::kernel;
  return with_witness(*subject.space.default_config(),
                      by_kernel ? reference_module(file, subject, *options.pool) : "");
}

/// The first limit that is met ends a search, as in KTT.
inline void read_budget(field const& entries, double configs, adopted_file& into) {
  for (auto const& entry : entries.items()) {
    auto const type =
        entry["Type"].choice({"TuningDuration", "ConfigurationCount", "ConfigurationFraction"});
    double const given = entry["BudgetValue"].number().real();
    if (given <= 0) entry["BudgetValue"].refuse("must be positive");
    auto& limit = type == "TuningDuration" ? into.seconds : into.attempts;
    auto const count = static_cast<long long>(
        std::min(std::ceil(type == "ConfigurationFraction" ? given * configs : given), 1e9));
    limit = std::min(limit.value_or(count), count);
  }
}

/// So that a mistake shows before anything is compiled, and as the file's.
inline void try_everything(description const& file, workload const& subject) {
  for (auto const& one : file.arguments) {
    if (one.fill.host) one.fill.host();
    if (one.expected && one.expected->host) one.expected->host();
  }
  auto const scope = file.all.scope_at(subject.space.levels(*subject.space.default_config()));
  if (file.judged_by == reference::kernel) std::ignore = file.reference_launch().at(scope);
  auto const is_output = [](argument const& one) { return one.writable; };
  if (std::none_of(file.arguments.begin(), file.arguments.end(), is_output))
    file.kernel["Arguments"].refuse("has no vector that the kernel may write");
}

TOURNEY_ENTRY adopted_file adopt_file(study_definition& study, fs::path const& path,
                                      file_options const& options) {
  auto const file = std::make_shared<description const>(read_with_flags(path, options), path);
  std::string const data = options.needs_data ? data_note(file->data_files) : "";
  workload subject = workload_of(*file, data);
  if (options.needs_data) try_everything(*file, subject);
  if (std::count(study.workloads.begin(), study.workloads.end(), subject.id) > 0)
    throw error("two files would both be called " + subject.id + "; rename one");

  study.workloads.push_back(subject.id);
  any_family& kind = study.families.emplace_back();
  kind.name = subject.family;
  for (auto const& one : file->arguments) {
    if (one.bounds.compared && one.type.kind == 'f') kind.tolerance = one.bounds;
  }
  kind.describe = [subject](std::string const& /*id*/) { return subject; };
  kind.source = file->source();
  study.on_demand = true;
  study.briefs[subject.id] = [file, data, known = std::make_shared<std::string>()](
                                 workload const& opened, worker_options const& worker) {
    if (known->empty()) *known = brief_of(*file, data, opened, worker);
    return *known;
  };
  if (file->judged_by == reference::kernel) {
    study.compile_reference[subject.id] = [file](workload const& opened, compile_pool const& pool) {
      reference_module(*file, opened, pool);
    };
  }

  adopted_file adopted{subject.id, file->written_for == dialect::ktt ? "KTT" : "Kernel Tuner",
                       file->checks};
  if (file->top["Budget"]) read_budget(file->top["Budget"], subject.space.count().configs, adopted);
  return adopted;
}

TOURNEY_ENTRY space_summary summarize_space(fs::path const& path,
                                            std::vector<std::string> const& settings) {
  json const document = read_document(path, settings);
  parameters const all(field(document, path)["ConfigurationSpace"]);
  space_summary summary{search_space(all.knobs, std::vector<level>()), 1, count_configs(all)};
  for (auto const& values : all.values) summary.combinations *= static_cast<double>(values.size());
  return summary;
}

}  // namespace tourney::detail::t1
