#pragma once

#include <array>
#include <map>
#include <optional>

#include "tourney/compile/pool.hpp"
#include "tourney/measure/proof.hpp"
#include "tourney/records/controls.hpp"
#include "tourney/records/tuning_store.hpp"
#include "tourney/study/selection.hpp"
#include "tourney/support/output_guard.hpp"
#include "tourney/tune/export.hpp"
#include "tourney/tune/header_text.hpp"

namespace tourney::detail {

inline fs::path shelf_to_export(export_options const& options) {
  if (!options.gpu.empty()) return shelf_of(options.store, options.gpu, options.live.objective);
  auto const shelves = shelves_in(options.store, options.live.objective);
  if (shelves.size() < 2) return shelves.empty() ? fs::path() : shelves[0];
  std::vector<std::string> gpus;
  gpus.reserve(shelves.size());
  for (auto const& shelf : shelves) gpus.push_back(shelf.parent_path().filename());
  throw error(fmt::format("{} holds several GPUs' results; choose with --gpu: {}",
                          options.store.string(), fmt::join(gpus, ", ")));
}

class exporter {
 public:
  exporter(study_definition const& study, export_options const& options)
      : study_(study), options_(options) {}

  /// By family. One of another source, space or check is refused.
  std::map<std::string, std::vector<assignment>> stored_winners() {
    std::map<std::string, std::vector<assignment>> winners;
    std::map<std::string, std::shared_ptr<variant_source const>> sources;
    for (auto const& tuning : read_shelf(shelf_to_export(options_))) {
      auto const* const kind = find_family(study_, tuning.workload.family);
      bool const of_t1_file = tuning.workload.shape.empty();  // It may have a family's name.
      if (kind == nullptr || of_t1_file || !selects(options_.live.workloads, tuning.workload.id))
        continue;
      workload subject = kind->describe(tuning.workload.id);
      subject.gpu = tuning.workload.gpu;
      controls now = controls_of(subject);
      now.insert(tuning.controls.begin(), tuning.controls.end());
      require_same_controls(tuning.controls, now, "The winner of " + subject.id, "Tune it again.");
      config const id =
          stored_config(subject.space, tuning.leaders[0], "the stored winner of " + subject.id);
      assignment winner{std::move(subject), id, {}, tuning.shares_state.value_or(false)};
      for (auto const& line : tuning.disqualified()) {
        winner.barred.push_back(
            stored_config(winner.subject.space, line.config, "a stored attempt"));
      }
      auto& code = sources[kind->name];
      if (!code) code = variants_of_family(study_, kind->name);
      auto const [code_name, digest] = code->identity(winner.subject);
      now[code_name] = digest;
      if (study_.make_device) now["check policy"] = check_policy;
      if (now != tuning.controls || (options_.live.sanitize && !now.contains("sanitizer")))
        check_again(winner);
      winners[kind->name].push_back(std::move(winner));
    }
    if (!winners.empty()) return winners;
    throw error(fmt::format("{} holds nothing to export for {}; run `tune` first",
                            options_.store.string(), options_.live.objective));
  }

  /// That of the GPU which the workload was tuned on. `purpose` starts the refusal of another.
  station const& station_for(workload const& subject, std::string const& purpose) {
    if (!place_ || (study_.recipe && place_->subject.family != subject.family)) {
      live_options live = options_.live;
      live.workloads = {subject.id};
      try {
        place_ = live_venues(study_, live).front();
      } catch (error const& lack) {
        throw error(fmt::format("{}, so it needs the {}: {}", purpose, subject.gpu, lack.what()));
      }
    }
    if (place_->subject.gpu == subject.gpu) return place_->where;
    throw error(fmt::format("{}, so it needs the {}, not the {}", purpose, subject.gpu,
                            place_->subject.gpu));
  }

  /// That of a variant of a plain source file, as it was measured.
  std::string module_of(workload subject, std::span<level const> levels) {
    auto const& where =
        station_for(subject, "the header of " + subject.family + " holds machine code");
    subject.space = search_space(subject.space.knobs(), point(levels.begin(), levels.end()));
    auto const built = dynamic_cast<compile_pool&>(*where.compiler).obtain(subject, 0);
    if (built->failure.empty()) return built->code;
    throw error(fmt::format("{} does not compile: {}", subject.space.describe(0), built->failure));
  }

 private:
  /// With the default, on which the header falls back.
  void check_again(assignment& winner) {
    workload const& subject = winner.subject;
    auto const change =
        fmt::format("the code or the checks of {} have changed since it was tuned", subject.id);
    auto const& where = station_for(subject, change + ", and its winner must be checked again");
    config const usual = *subject.space.default_config();
    auto const result = finals(where, subject, std::array{winner.id, usual}, scrutiny::all);
    if (auto const& own = result.of(winner.id); !own.ok()) {
      throw error(fmt::format("{}, and its winner is now {}: {}\nTune it again.", change,
                              name_of(own.status), own.message));
    }
    if (where.tools) {
      require_strong_check(*where.tools, subject, winner.id);
      winner.shares_state = any_shares_state(*where.tools, subject, result);
    }
    if (disqualifies(result.of(usual).status)) winner.barred.push_back(usual);
    fmt::print(stderr, "Note: {}. Its winner is still correct, but may no longer be the best.\n",
               change);
  }

  study_definition const& study_;
  export_options const& options_;
  std::optional<venue> place_;
};

TOURNEY_ENTRY std::vector<exported_family> export_header(study_definition const& study,
                                                         export_options const& options) {
  require_own_output(options.out, "a header that export wrote", [](std::string_view bytes) {
    return bytes.find(header_mark) != std::string_view::npos;
  });
  exporter job(study, options);
  std::vector<exported_family> families;
  auto includes = options.includes;
  std::string tables;
  for (auto& [name, shapes] : job.stored_winners()) {
    any_family const& kind = *find_family(study, name);
    auto& summary =
        families.emplace_back(exported_family{name, shapes.size(), variants_in(shapes).size()});
    if (options.max_variants > 0 && summary.winners > options.max_variants) {
      keep_at_most(options.max_variants, shapes,
                   job.station_for(shapes[0].subject, "--max-variants measures"));
      for (auto const& shape : shapes) summary.losses.emplace_back(shape.subject.id, shape.loss);
    }
    auto const default_failed = [](assignment const& shape) {
      return std::count(shape.barred.begin(), shape.barred.end(),
                        *shape.subject.space.default_config()) > 0;
    };
    summary.has_default = std::none_of(shapes.begin(), shapes.end(), default_failed);
    tables += cpp_table(kind, shapes, options.live.objective, summary.has_default,
                        [&job, &tuned = shapes[0].subject](std::span<level const> levels) {
                          return job.module_of(tuned, levels);
                        });
    if (options.includes.empty()) includes.push_back(fs::path(kind.about.header).filename());
  }
  publish(options.out, cpp_header(includes, options.scope, tables));
  return families;
}

}  // namespace tourney::detail
