#pragma once

#include <array>
#include <map>
#include <optional>

#include "tourney/compile/pool.hpp"
#include "tourney/measure/proof.hpp"
#include "tourney/records/controls.hpp"
#include "tourney/records/range_record.hpp"
#include "tourney/records/tuning_store.hpp"
#include "tourney/study/selection.hpp"
#include "tourney/tune/export.hpp"
#include "tourney/tune/export_targets.hpp"
#include "tourney/tune/range_plan.hpp"

namespace tourney::detail {

inline std::vector<fs::path> shelves_to_export(export_options const& options) {
  std::vector<fs::path> shelves;
  for (auto const& gpu : options.gpus) {
    auto shelf = shelf_of(options.store, gpu, options.live.objective);
    if (std::count(shelves.begin(), shelves.end(), shelf) == 0) shelves.push_back(std::move(shelf));
  }
  if (!shelves.empty()) return shelves;
  shelves = shelves_in(options.store, options.live.objective);
  if (shelves.size() < 2) return {shelves.empty() ? fs::path() : shelves[0]};
  std::vector<std::string> gpus;
  gpus.reserve(shelves.size());
  for (auto const& shelf : shelves) gpus.push_back(shelf.parent_path().filename());
  throw error(fmt::format("{} holds several GPUs' results; choose with --gpu, once or more: {}",
                          options.store.string(), fmt::join(gpus, ", ")));
}

class exporter {
 public:
  exporter(study_definition const& study, export_options const& options)
      : study_(study), options_(options) {}

  struct stored_family {
    std::vector<assignment> winners;
    std::optional<range_record> range;
    std::vector<assignment> of_range;  ///< Each of its configs, on the shape that proved it.
  };

  /// By family. A result of another source, space or check is refused.
  std::map<std::string, stored_family> stored_on(fs::path const& shelf) {
    std::map<std::string, stored_family> found;
    for (auto const& tuning : read_shelf(shelf)) {
      auto const* const kind = find_family(study_, tuning.workload.family);
      bool const of_t1_file = tuning.workload.shape.empty();  // It may have a family's name.
      if (kind == nullptr || of_t1_file || !selects(options_.live.workloads, tuning.workload.id))
        continue;
      auto winner = restored(*kind, tuning.workload.id, tuning.workload.gpu, tuning.leaders[0],
                             tuning.controls, "Tune it again.");
      winner.shares_state = tuning.shares_state.value_or(false);
      auto const& space = winner.subject.space;
      for (auto const& line : tuning.disqualified())
        winner.barred.push_back(stored_config(space, line.config, "a stored attempt"));
      check_if_changed(winner, tuning.controls);
      found[kind->name].winners.push_back(std::move(winner));
    }
    for (auto& range : shelf.empty() ? std::vector<range_record>() : read_ranges(shelf)) {
      auto const* const kind = find_family(study_, range.family);
      if (kind == nullptr || !selects(options_.live.workloads, range.family + '-')) continue;
      auto& family = found[kind->name];
      for (auto const& one : range.configs) {
        auto& proven = family.of_range.emplace_back(restored(
            *kind, one.proven_on, range.gpu, one.config, one.controls, "Tune its range again."));
        proven.shares_state = one.shares_state;
        check_if_changed(proven, one.controls);
      }
      family.range = std::move(range);
    }
    if (!found.empty()) return found;
    throw error(
        fmt::format("{}/ holds nothing to export for the objective \"{}\"; run `tune` first",
                    (options_.gpus.empty() ? options_.store : shelf.parent_path()).string(),
                    options_.live.objective));
  }

  /// That of the GPU which the workload was tuned on. `purpose` starts the refusal of another.
  station const& station_for(workload const& subject, std::string const& purpose) {
    if (!place_ || (study_.on_demand && place_->subject.family != subject.family)) {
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
  static assignment restored(any_family const& kind, std::string const& id, std::string const& gpu,
                             json_text const& winner, controls const& stored, char const* way_out) {
    workload subject = kind.describe(id);
    subject.gpu = gpu;
    controls now = controls_of(subject);
    now.insert(stored.begin(), stored.end());
    require_same_controls(stored, now, "The winner of " + subject.id, way_out);
    config const found = stored_config(subject.space, winner, "the stored winner of " + subject.id);
    return {std::move(subject), found};
  }

  void check_if_changed(assignment& winner, controls const& stored) {
    auto& code = sources_[winner.subject.family];
    if (!code) code = variants_of_family(study_, winner.subject.family);
    controls now = stored;
    auto const [code_name, digest] = code->identity(winner.subject);
    now[code_name] = digest;
    if (study_.make_device) now["check policy"] = check_policy;
    if (now != stored || (options_.live.sanitize && !now.contains("sanitizer")))
      check_again(winner);
  }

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
  std::map<std::string, std::shared_ptr<variant_source const>> sources_;
};

TOURNEY_ENTRY export_report export_tunings(study_definition const& study,
                                           export_options const& options) {
  export_targets targets(options);
  exporter job(study, options);
  export_report report;
  std::map<std::string, std::vector<table_plan>> plans;
  for (auto const& shelf : shelves_to_export(options)) {
    for (auto& [name, stored] : job.stored_on(shelf)) {
      any_family const& kind = *find_family(study, name);
      auto& shapes = stored.winners;
      std::size_t const winners = variants_in(shapes).size();
      std::vector<std::pair<std::string, double>> losses;
      if (options.max_variants > 0 && winners > options.max_variants) {
        keep_at_most(options.max_variants, shapes,
                     job.station_for(shapes[0].subject, "--max-variants measures"));
        for (auto const& shape : shapes) losses.emplace_back(shape.subject.id, shape.loss);
      }
      table_plan plan = plan_winners(kind, shapes);
      std::optional<exported_range> range;
      if (stored.range)
        range = add_range(plan, kind, *stored.range, stored.of_range, options.max_variants);
      plan.module_of = [&job, any = (shapes.empty() ? stored.of_range : shapes)[0].subject](
                           point const& levels) { return job.module_of(any, levels); };
      report.families.push_back(
          {name, plan.gpu, shapes.size(), winners, std::move(losses), plan.has_default, range});
      plans[name].push_back(std::move(plan));
    }
  }
  targets.write(study, plans, report);
  return report;
}

}  // namespace tourney::detail
