#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <sstream>
#include <string>

#include "helpers/temporary_folder.hpp"
#include "tourney/analysis/analyze.hpp"
#include "tourney/records/manifest.hpp"
#include "tourney/records/record_store.hpp"
#include "tourney/support/csv.hpp"

namespace testing {

/// As a campaign's folder without receipts, whose workloads come in the order of their first runs.
inline void store_study(tourney::detail::study_results const& study,
                        std::filesystem::path const& folder) {
  using namespace tourney::detail;
  manifest plan{"", study.mode, study.arms, 1, 0, study.controls, {}, {}};
  for (auto const& record : study.runs) {
    record_store(folder, durability::cached).save(record, run_phase::finished);
    plan.repetitions = std::max(plan.repetitions, record.repetition);
    auto const ids = plan.workload_ids();
    if (std::find(ids.begin(), ids.end(), record.workload) != ids.end()) continue;
    plan.workloads.emplace_back().id = record.workload;
    plan.workloads.back().gpu = study.gpu;
  }
  write_manifest(folder, plan);
}

/// An analysis in a folder of its own. Whatever the input, no file may hold a NaN or an infinity,
/// and no line of the text may be too long.
struct analysed {
  explicit analysed(tourney::detail::study_results const& study,
                    tourney::detail::analysis_options const& options = {}) {
    store_study(study, out / "in");
    text = tourney::detail::analyze_path(out / "in", out.path(), options);
    check_sound();
  }

  explicit analysed(std::string const& per_run) {
    tourney::detail::publish(out / "in/runs.csv", per_run, tourney::detail::durability::cached);
    text = tourney::detail::analyze_path(out / "in/runs.csv", out.path());
    check_sound();
  }

  void check_sound() const {
    for (auto const& entry : std::filesystem::directory_iterator(out.path())) {
      if (entry.is_directory()) continue;
      auto const bytes = tourney::detail::read_file(entry.path());
      INFO(entry.path());
      CHECK(bytes.find("nan") == std::string::npos);
      CHECK(bytes.find("inf") == std::string::npos);
    }
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      auto const starts = [](char byte) { return (byte & 0xc0) != 0x80; };
      CHECK(std::count_if(line.begin(), line.end(), starts) <= 100);
    }
  }

  [[nodiscard]] std::string file(char const* name) const {
    return tourney::detail::read_file(out / name);
  }

  [[nodiscard]] std::string cell(char const* name, std::size_t row, char const* column) const {
    auto const table = tourney::detail::csv_table::read(out / name, {column});
    REQUIRE(row < table.rows());
    return std::string(table.text(row, *table.column(column)));
  }

  [[nodiscard]] doctest::Approx figure(char const* name, std::size_t row,
                                       char const* column) const {
    return doctest::Approx(std::stod(cell(name, row, column)));
  }

  temporary_folder out;
  std::string text;
};

}  // namespace testing
