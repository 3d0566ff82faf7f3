#pragma once

#include <CLI/CLI.hpp>
#include <memory>

#include "tourney/arms/auto.hpp"
#include "tourney/cli/corpus_flags.hpp"
#include "tourney/cli/live.hpp"
#include "tourney/tune/shape_list.hpp"
#include "tourney/tune/tune.hpp"

namespace tourney::detail {

/// Tunes workloads one after another on one GPU, each starting from those before it.
class tuning_session {
 public:
  tuning_session(study_definition const& study, live_options const& live, tune_options options,
                 corpus_options past)
      : options_(std::move(options)), objective_(live.objective) {
    if (options_.limits.attempts < 1 || options_.limits.seconds < 1) {
      throw error("the budget is zero; give it at least one attempt and one second");
    }
    if (!past.folder.empty() && objective_ != time_objective) {
      throw error("a corpus holds times; leave it out to tune for " + objective_);
    }
    auto known = study.arms;
    auto const is_auto = [](any_arm const& entry) {
      return entry.name == auto_search::traits.name;
    };
    if (std::none_of(known.begin(), known.end(), is_auto))
      known.push_back(erase_arm<auto_search>());
    past.in_study = false;
    setup_.corpus = open_corpus(past);
    search_ = select_arms(known, {options_.arm}).front().bind(setup_);

    bench_ = connect(study, live);
    shelf_ = shelf_of(options_.store, bench_.workloads.front().gpu, objective_);
    stored_ = read_shelf(shelf_);
  }

  [[nodiscard]] std::vector<workload> const& workloads() const { return bench_.workloads; }

  tuned tune(workload const& subject) {
    controls wanted = controls_of(subject);
    wanted.insert(setup_.settings.begin(), setup_.settings.end());
    wanted.insert({{"timing policy", bench_.timing},
                   {"toolkit", bench_.toolkit},
                   {"arm", options_.arm},
                   {"attempts", std::to_string(options_.limits.attempts)},
                   {"seconds", std::to_string(options_.limits.seconds)}});
    auto const same = [&](stored_tuning const& entry) { return entry.subject.id == subject.id; };
    auto const old = std::find_if(stored_.begin(), stored_.end(), same);
    if (!options_.again && old != stored_.end() && old->controls == wanted) return old->result;

    std::optional<config> known;
    if (setup_.corpus && !options_.again) {
      if (auto const hit = setup_.corpus->exact_hit(subject)) known = hit->id;
    }
    auto entry = tune_workload(subject, *bench_.measurer, options_.limits,
                               starting_configs(subject, stored_), known, search_);
    entry.result.objective = objective_;
    entry.controls = std::move(wanted);
    write_tuning(shelf_, entry);
    std::erase_if(stored_, same);
    return stored_.emplace_back(std::move(entry)).result;
  }

 private:
  tune_options options_;
  std::string objective_;
  arm_setup setup_;
  std::function<void(run&)> search_;
  live_bench bench_;
  fs::path shelf_;
  std::vector<stored_tuning> stored_;
};

inline void print_tuned(tuned const& result, std::string const& unit) {
  std::string const gain =
      result.default_value
          ? fmt::format("{:.2f}x better than the default's {:.2f}",
                        *result.default_value / result.value, *result.default_value)
          : "and the default fails";
  fmt::print("{}: {:.2f} {}, {} ({} attempts{})\n  {}\n", result.workload, result.value, unit, gain,
             result.attempts, result.stored ? ", stored" : "", result.config);
  if (!result.failures.empty()) fmt::print("  failed: {}\n", result.failures);
}

/// The family that `name` gives or, if it is empty, the study's only one.
inline any_family const& family_of_list(study_definition const& study, std::string const& name) {
  std::vector<std::string> names;
  for (auto const& kind : study.families) names.push_back(kind.name);
  bool const only_one = std::equal(names.begin() + 1, names.end(), names.begin());
  if (auto const* const kind = find_family(study, name.empty() && only_one ? names[0] : name)) {
    return *kind;
  }
  throw error(fmt::format("--family must say whose shapes these are: {}.{}", fmt::join(names, ", "),
                          suggestion(name, names)));
}

inline void add_tune_command(CLI::App& app, study_definition const& study) {
  struct flags {
    live_options live;
    tune_options tuning;
    corpus_options corpus;
    fs::path shapes;
    std::string family;
  };
  auto const given = std::make_shared<flags>();
  given->live.preload = false;  // Nothing is compared here, so start-up matters more.
  auto* const command = app.add_subcommand("tune", "Find the best config for each shape");
  command->add_option("workloads", given->live.workloads,
                      "Ids of any shape, family names or globs (default: the study's)");
  auto* const shapes =
      command->add_option("--shapes", given->shapes, "A CSV file with a column for each dimension");
  command->add_option("--family", given->family, "Whose shapes that file lists")->needs(shapes);
  auto const* const attempts =
      command->add_option("--attempts", given->tuning.limits.attempts, "For each shape")
          ->check(CLI::Range(1, 100'000))
          ->capture_default_str();
  auto const* const seconds =
      command->add_option("--seconds", given->tuning.limits.seconds, "For each shape")
          ->check(CLI::PositiveNumber);
  command->add_option("--arm", given->tuning.arm, "auto, or one of the study's")
      ->capture_default_str();
  command->add_option("--store", given->tuning.store, "Where results are kept")
      ->capture_default_str();
  command->add_flag("--again", given->tuning.again, "Search even if the answer is known");
  add_objective_flag(*command, given->live);
  add_limit_flag(*command, given->live);
  add_corpus_flags(*command, given->corpus);
  command->footer("Example: tune softmax-4096x1000 softmax-512x50257 --attempts 26");
  command->callback([&study, given, attempts, seconds] {
    if (*seconds && !*attempts) given->tuning.limits.attempts = 100'000;
    if (!given->shapes.empty()) {
      for (auto& id : read_shape_list(given->shapes, family_of_list(study, given->family))) {
        given->live.workloads.push_back(std::move(id));
      }
    }
    tuning_session session(study, given->live, given->tuning, given->corpus);
    for_each_workload(session.workloads(), [&](workload const& subject) {
      print_tuned(session.tune(subject), study.units.at(given->live.objective));
    });
  });
}

}  // namespace tourney::detail
