#pragma once

#include <CLI/CLI.hpp>
#include <memory>
#include <string>
#include <vector>

#include "tourney/cli/list.hpp"
#include "tourney/t1/study.hpp"

namespace tourney::detail {

inline void add_set_flag(CLI::App& command, std::vector<std::string>& settings) {
  command.add_option("--set", settings, "NAME=VALUE: what stands for $NAME in the file")
      ->allow_extra_args(false);
}

inline void add_file_flags(CLI::App& command, t1::file_options& given) {
  add_set_flag(command, given.settings);
  command
      .add_option("--written-for", given.written_for,
                  "Whose rules of launch hold (default: by the file's keys)")
      ->check(CLI::IsMember({"KernelTuner", "KTT"}, CLI::ignore_case));
  auto* const kernel = command.add_option("--reference-kernel", given.reference_kernel,
                                          "A kernel in the same source that gives the true result");
  if (!given.needs_data) return;
  command.add_option("--input", given.inputs, "ARGUMENT=FILE.npy: its values")
      ->allow_extra_args(false);
  auto* const expect =
      command.add_option("--expect", given.expected, "ARGUMENT=FILE.npy: its true result")
          ->allow_extra_args(false)
          ->excludes(kernel);
  command
      .add_option_function<double>(
          "--tolerance", [&given](double bound) { given.tolerance = bound; },
          "The largest relative L2 error, or the threshold of the file's own reference")
      ->check(CLI::Range(0.0, 1e9));
  command.add_flag("--unchecked", given.unchecked, "Compare no result with anything")
      ->excludes(expect)
      ->excludes(kernel);
}

/// A file's Budget stands for the flags, unless either is given. Of several files' the largest
/// holds.
inline void apply_budgets(CLI::App& command, std::vector<t1::adopted_file> const& files) {
  constexpr long long most_attempts = 100'000;
  auto* const attempts = command.get_option_no_throw("--attempts");
  auto* const seconds = command.get_option_no_throw("--seconds");
  if (attempts == nullptr || seconds == nullptr || *attempts || *seconds) return;
  t1::adopted_file largest;
  for (auto const& file : files) {
    largest.attempts = std::max(largest.attempts, file.attempts);
    largest.seconds = std::max(largest.seconds, file.seconds);
  }
  auto const give = [](CLI::Option* flag, long long count) {
    flag->add_result(std::to_string(count))->run_callback();
  };
  if (largest.attempts) give(attempts, std::min(*largest.attempts, most_attempts));
  if (largest.seconds) give(seconds, *largest.seconds);
}

/// Has a study's command take T1 files in place of workloads. They enter `study` before it runs.
inline void take_t1_files(CLI::App& command, study_definition& study, char const* example) {
  for (char const* name : {"workload", "workloads", "--workloads", "--family", "--shapes",
                           "--range", "--trace", "--max-variants"}) {
    if (auto* const own = command.get_option_no_throw(name)) command.remove_option(own);
  }
  auto const paths = std::make_shared<std::vector<fs::path>>();
  auto const given = std::make_shared<t1::file_options>();
  given->needs_data = command.get_name() != "compile";
  command.add_option("files", *paths, "T1 files, as Kernel Tuner and KTT read them")->required();
  add_file_flags(command, *given);
  command.footer(fmt::format("Example: tourney {} blur.json {}", command.get_name(), example));
  command.parse_complete_callback([&command, &study, paths, given] {
    // Or the value of a mistyped flag would be opened as a file.
    if (command.remaining_size() > 0) throw CLI::ExtrasError(command.remaining());
    std::vector<t1::adopted_file> files;
    for (auto const& path : *paths) {
      auto const& file = files.emplace_back(t1::adopt_file(study, path, *given));
      if (given->needs_data)
        fmt::print("{}: read as {} would; {}\n", file.id, file.tuner, file.checks);
    }
    std::fflush(stdout);
    apply_budgets(command, files);
  });
}

inline void print_space(t1::space_summary const& space, bool as_json) {
  if (as_json) {
    json knobs = knobs_json(space.knobs_only);
    for (auto& knob : knobs) knob = {{"name", knob["name"]}, {"values", knob["values"]}};
    fmt::print("{}\n", to_text({{"configs", count_json(space.valid)},
                                {"estimated", !space.valid.exact},
                                {"combinations", count_json({space.combinations})},
                                {"knobs", std::move(knobs)}},
                               2));
    return;
  }
  for (auto const& knob : space.knobs_only.knobs())
    fmt::print("{:<24} {}\n", knob.name, values_text(knob));
  fmt::print("{} configs of {:.16g} combinations meet the conditions\n", count_text(space.valid),
             space.combinations);
}

inline void define_space(CLI::App& command, study_definition const& /*study*/) {
  struct flags {
    fs::path file;
    std::vector<std::string> settings;
    bool as_json = false;
  };
  auto const given = std::make_shared<flags>();
  command.add_option("file", given->file, "A T1 file")->required();
  command.add_flag("--json", given->as_json, "Print JSON");
  add_set_flag(command, given->settings);
  command.callback(
      [given] { print_space(t1::summarize_space(given->file, given->settings), given->as_json); });
}

}  // namespace tourney::detail
