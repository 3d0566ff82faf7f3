#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "tourney/analysis/run_row.hpp"
#include "tourney/support/error.hpp"

namespace tourney::detail::analysis {

inline constexpr std::size_t max_arms = 32;
inline constexpr std::size_t max_workloads = 10'000;

/// The order of arms where no manifest gives one.
inline constexpr std::array<std::string_view, 7> built_in_arms{
    "random", "lfbo", "llm", "hybrid_lfbo_llm", "contextual_rag_llm", "rag_seeded_lfbo", "auto"};

/// The names' size if `name` is not among them.
template <class Names>
std::size_t index_of(Names const& names, std::string_view name) {
  return static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin());
}

/// The known values of `figure` over `items`.
template <class Items, class Figure>
std::vector<double> known(Items const& items, Figure const& figure) {
  std::vector<double> values;
  for (auto const& item : items) {
    if (number const value = std::invoke(figure, item)) values.push_back(*value);
  }
  return values;
}

/// The study's arms: as declared, or else the built-in ones and then others as they first appear.
inline std::vector<std::string> ordered_arms(run_rows const& study) {
  auto arms = study.arms;
  std::set<std::string_view> seen(study.arms.begin(), study.arms.end());
  for (auto const& row : study.rows) {
    if (seen.insert(row.arm).second) arms.push_back(row.arm);
  }
  std::stable_sort(arms.begin() + study.arms.size(), arms.end(), [](auto const& a, auto const& b) {
    return index_of(built_in_arms, a) < index_of(built_in_arms, b);
  });
  return arms;
}

inline std::vector<std::string> chosen_arms(run_rows const& study,
                                            std::vector<std::string> const& wanted) {
  auto const all = ordered_arms(study);
  for (auto const& arm : wanted) {
    if (index_of(all, arm) == all.size()) {
      throw error(fmt::format("the study has no arm \"{}\"; choose among {:.400}", arm,
                              fmt::to_string(fmt::join(all, ", "))));
    }
    if (std::count(wanted.begin(), wanted.end(), arm) > 1) {
      throw error(fmt::format("the arm \"{}\" is named twice; name each once", arm));
    }
  }
  auto const& arms = wanted.empty() ? all : wanted;
  if (arms.size() > max_arms) {
    throw error(fmt::format("{} arms are more than the limit of {}; choose some with --arms",
                            arms.size(), max_arms));
  }
  return arms;
}

/// Runs by workload and arm. Workloads are sorted, so the order of the input does not matter.
class run_grid {
 public:
  run_grid(std::vector<run_row> rows, std::vector<std::string> arms) : arms_(std::move(arms)) {
    std::map<std::string, std::vector<std::vector<run_row*>>> by_workload;
    for (auto& row : rows) {
      std::size_t const arm = index_of(arms_, row.arm);
      if (arm == arms_.size()) continue;
      if (row.family.empty()) row.family = row.workload.substr(0, row.workload.find('-', 1));
      by_workload.try_emplace(row.workload, arms_.size()).first->second[arm].push_back(&row);
      if (by_workload.size() > max_workloads) {
        throw error(fmt::format("the study has more than the limit of {} workloads; split it",
                                max_workloads));
      }
    }
    rows_.reserve(rows.size());
    for (auto& [workload, cells] : by_workload) {
      std::set<number> repetitions;
      for (auto& cell : cells) {
        std::sort(cell.begin(), cell.end(),
                  [](auto const* a, auto const* b) { return a->repetition < b->repetition; });
        for (run_row* row : cell)
          repetitions.insert(rows_.emplace_back(std::move(*row)).repetition);
        bounds_.push_back(rows_.size());
      }
      families_[rows_.back().family].push_back(workloads_.size());
      workloads_.push_back(workload);
      blocks_ += static_cast<int>(repetitions.size());
    }
  }

  [[nodiscard]] std::vector<run_row> const& rows() const { return rows_; }
  [[nodiscard]] std::vector<std::string> const& arms() const { return arms_; }
  [[nodiscard]] std::vector<std::string> const& workloads() const { return workloads_; }

  /// Each family's workloads.
  [[nodiscard]] auto const& families() const { return families_; }

  /// The pairs of workload and repetition that any arm ran.
  [[nodiscard]] int blocks() const { return blocks_; }

  /// In the order of their repetitions.
  [[nodiscard]] std::span<run_row const> runs(std::size_t workload, std::size_t arm) const {
    std::size_t const cell = workload * arms_.size() + arm;
    return std::span(rows_).subspan(bounds_[cell], bounds_[cell + 1] - bounds_[cell]);
  }

 private:
  std::vector<std::string> arms_;
  std::vector<std::string> workloads_;
  std::map<std::string, std::vector<std::size_t>> families_;
  std::vector<run_row> rows_;
  std::vector<std::size_t> bounds_{0};
  int blocks_ = 0;
};

}  // namespace tourney::detail::analysis
