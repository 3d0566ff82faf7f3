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
#include <tuple>
#include <vector>

#include "tourney/analysis/limits.hpp"
#include "tourney/analysis/run_row.hpp"
#include "tourney/support/error.hpp"

namespace tourney::detail::analysis {

/// The order of arms where no manifest gives one.
inline constexpr std::array<std::string_view, 8> built_in_arms{
    "random",          "lfbo", "llm",       "hybrid_lfbo_llm", "contextual_rag_llm",
    "rag_seeded_lfbo", "auto", "hints_only"};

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
  require_few_arms(arms.size());
  return arms;
}

/// Runs by workload and arm. Workloads are sorted, so the order of the input does not matter.
class run_grid {
 public:
  run_grid(std::vector<run_row> rows, std::vector<std::string> arms)
      : arms_(std::move(arms)), rows_(std::move(rows)) {
    std::erase_if(rows_, [&](auto const& row) { return index_of(arms_, row.arm) == arms_.size(); });
    auto const place = [&](run_row const& row) {
      return std::tuple(std::string_view(row.workload), index_of(arms_, row.arm), row.repetition);
    };
    auto const precedes = [&](auto const& a, auto const& b) { return place(a) < place(b); };
    if (!std::is_sorted(rows_.begin(), rows_.end(), precedes)) {
      std::sort(rows_.begin(), rows_.end(), precedes);
    }
    while (bounds_.back() < rows_.size()) index_next_workload();
    // Where a file names no kernel, the workload's id stands in for its family.
    std::erase_if(families_, [&](auto const& family) {
      return family.second.size() == 1 && workloads_[family.second[0]] == family.first;
    });
  }

  [[nodiscard]] std::vector<run_row> const& rows() const { return rows_; }
  [[nodiscard]] std::vector<std::string> const& arms() const { return arms_; }
  [[nodiscard]] std::vector<std::string> const& workloads() const { return workloads_; }

  /// Each family's workloads. One whose kernel is not named is in none: it may be any other's kin.
  [[nodiscard]] auto const& families() const { return families_; }

  /// The pairs of workload and repetition that any arm ran.
  [[nodiscard]] int blocks() const { return blocks_; }

  /// In the order of their repetitions.
  [[nodiscard]] std::span<run_row const> runs(std::size_t workload, std::size_t arm) const {
    std::size_t const cell = workload * arms_.size() + arm;
    return std::span(rows_).subspan(bounds_[cell], bounds_[cell + 1] - bounds_[cell]);
  }

 private:
  void index_next_workload() {
    std::size_t next = bounds_.back();
    std::string const workload = rows_[next].workload;
    std::set<number> repetitions;
    for (auto const& arm : arms_) {
      for (; next < rows_.size() && rows_[next].workload == workload && rows_[next].arm == arm;
           ++next) {
        run_row& row = rows_[next];
        if (row.family.empty()) row.family = workload.substr(0, workload.find('-', 1));
        repetitions.insert(row.repetition);
      }
      bounds_.push_back(next);
    }
    families_[rows_[next - 1].family].push_back(workloads_.size());
    workloads_.push_back(workload);
    require_few_workloads(workloads_.size());
    blocks_ += static_cast<int>(repetitions.size());
  }

  std::vector<std::string> arms_;
  std::vector<std::string> workloads_;
  std::map<std::string, std::vector<std::size_t>> families_;
  std::vector<run_row> rows_;
  std::vector<std::size_t> bounds_{0};
  int blocks_ = 0;
};

}  // namespace tourney::detail::analysis
