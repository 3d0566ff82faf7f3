#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tourney/measure/worker_link.hpp"
#include "tourney/search/causes.hpp"
#include "tourney/search/samples.hpp"

namespace tourney::detail::t1 {

/// Finds the result on which configs agree, for a file that has no reference. A panel of them is
/// sorted into groups that pass the check against one of their own.
class agreement {
 public:
  /// `brief_for(id)` makes that config the reference.
  agreement(workload const& subject, worker_options options,
            std::function<std::string(config)> brief_for)
      : subject_(subject),
        brief_for_(std::move(brief_for)),
        worker_(for_trials(std::move(options))) {}

  /// A config with that result.
  config witness() {
    // A few settle it if they are of one mind. The last size is for spaces where little compiles.
    for (std::size_t const size : {6, 24, 96}) {
      auto const panel = sample_configs(subject_.space, size);
      sort_into_groups(compiling_among(panel));
      bool const all_asked = panel.size() < size;
      if (!all_asked && (ran() < several || (size < 24 && groups_.size() > 1))) continue;
      break;
    }
    if (ran() < 2 || !is_settled(0)) throw error(why_not());
    require_default_to_agree();
    fmt::print(stderr, "{}: {} of {} configs agree, and their result is the reference.\n",
               subject_.id, groups_[0].size(), ran());
    if (groups_.size() > 1)
      fmt::print(stderr, "Warning: the others count as wrong, such as {}\n", dissent_);
    return groups_[0][0];
  }

 private:
  static constexpr std::size_t several = 3;

  worker_options for_trials(worker_options options) {
    constexpr double seconds_to_fill = 60;
    options.open_seconds = seconds_to_fill + options.candidate_seconds;
    options.brief = [this](workload const&, worker_options const&) { return brief_; };
    return options;
  }

  [[nodiscard]] std::size_t ran() const {
    std::size_t count = 0;
    for (auto const& group : groups_) count += group.size();
    return count;
  }

  /// Whether the largest group is a majority, or twice the next, whatever the `unsorted` give.
  [[nodiscard]] bool is_settled(std::size_t unsorted) const {
    if (groups_.empty()) return false;
    std::size_t const most = groups_[0].size();
    std::size_t const next = std::max(unsorted, groups_.size() > 1 ? groups_[1].size() : 0);
    return most >= std::min(several, ran() + unsorted) &&
           (2 * most > ran() + unsorted || most >= 2 * next);
  }

  /// A mistake can be in most configs, such as in all with a tile above 1. The default is the one
  /// that its author has likeliest tested, so a vote against it settles nothing.
  void require_default_to_agree() const {
    config const usual = *subject_.space.default_config();
    auto const has_it = [&](auto const& group) { return std::ranges::count(group, usual) > 0; };
    if (std::none_of(groups_.begin() + 1, groups_.end(), has_it)) return;
    throw error(fmt::format(
        "{} has no reference, and {} of {} configs give another result than the default,\n  {}\n"
        "One of them is\n  {}\nGive a reference with --expect or --reference-kernel, a wider "
        "--tolerance, or a Default that you know to be right",
        subject_.id, groups_[0].size(), ran(), subject_.space.describe(usual),
        subject_.space.describe(groups_[0][0])));
  }

  std::vector<config> compiling_among(std::vector<config> const& panel) {
    failures_ = {};
    compile_pool& pool = *worker_.options().pool;
    look_ahead compiling(&pool, subject_, panel);
    std::vector<config> sound;
    for (config const id : panel) {
      compiling.next();
      auto const built = pool.obtain(subject_, id);
      if (built->failure.empty()) {
        sound.push_back(id);
      } else {
        failures_.add(failure(outcome::not_launched, compile_refusal + built->failure));
      }
    }
    return sound;
  }

  void sort_into_groups(std::vector<config> left) {
    groups_.clear();
    dissent_.clear();
    while (!left.empty() && !is_settled(left.size())) {
      if (auto group = those_like_first(left); !group.empty()) groups_.push_back(std::move(group));
      std::stable_sort(groups_.begin(), groups_.end(),
                       [](auto const& a, auto const& b) { return a.size() > b.size(); });
    }
    for (config const id : left) groups_.push_back({id});
    if (groups_.size() > 1) dissent_ = subject_.space.describe(groups_[1][0]);
  }

  /// Takes those from `left`, and any that cannot run. None if the first does not agree with
  /// itself.
  std::vector<config> those_like_first(std::vector<config>& left) {
    auto const asked = std::exchange(left, {});
    brief_ = brief_for_(asked[0]);
    input_set const inputs{.seed = ++trials_};  // A new seed also has the worker open it anew.
    std::vector<config> group;
    for (config const id : asked) {
      measurement const result = check(id, inputs);
      if (result.ok()) {
        group.push_back(id);
      } else if (!group.empty() && result.status == outcome::wrong) {
        left.push_back(id);
        difference_ = result.message;
      } else {
        failures_.add(result);
        if (!group.empty()) continue;
        left.assign(asked.begin() + 1, asked.end());
        break;
      }
    }
    return group;
  }

  measurement check(config id, input_set const& inputs) {
    try {
      worker_.open(subject_, inputs);
      worker_.ask<accuracy>(worker_.request("check"), subject_, {&id, 1},
                            worker_.options().candidate_seconds);
      return {};
    } catch (worker_link::cannot_open const& cause) {
      return failure(cause.status, cause.what());
    } catch (candidate_failure const& cause) {
      return failure(cause.status, cause.what());
    }
  }

  [[nodiscard]] std::string why_not() const {
    std::string words = fmt::format("{} has no reference, and ", subject_.id);
    if (groups_.size() < 2) {
      words += fmt::format("{} config runs, too few to agree", ran() == 0 ? "no" : "only one");
    } else {
      words += fmt::format(
          "its configs do not agree: {} of {} give the result of\n  {}\nand {} that of\n  {}\nOne "
          "difference: {}",
          groups_[0].size(), ran(), subject_.space.describe(groups_[0][0]), groups_[1].size(),
          dissent_, difference_);
    }
    if (!failures_.text().empty()) words += ".\nFailed: " + failures_.text();
    return words +
           ".\nGive a reference with --expect or --reference-kernel, a wider --tolerance, or "
           "--unchecked";
  }

  workload const& subject_;
  std::function<std::string(config)> brief_for_;
  std::string brief_;
  worker_link worker_;
  std::vector<std::vector<config>> groups_;  ///< The largest first.
  failure_tally failures_;
  std::string dissent_;
  std::string difference_;
  std::uint64_t trials_ = 0;
};

}  // namespace tourney::detail::t1
