#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tourney/measure/proof.hpp"
#include "tourney/records/controls.hpp"
#include "tourney/records/range_record.hpp"
#include "tourney/search/json.hpp"
#include "tourney/search/run.hpp"
#include "tourney/support/random.hpp"
#include "tourney/tune/cover.hpp"
#include "tourney/tune/table_plan.hpp"

namespace tourney::detail {

inline controls controls_on(station const& where, workload const& subject) {
  controls all = controls_of(subject);
  all.merge(where.controls_for(subject));
  return all;
}

/// Times a set of configs on one shape after another. One that fails anywhere leaves it for good.
class survey {
 public:
  /// The workload `example` gives the GPU and the knobs.
  survey(any_family const& kind, station where, workload const& example)
      : kind_(kind), where_(std::move(where)), gpu_(example.gpu), knobs_(example.space.knobs()) {
    enter(kind.default_levels);
  }

  [[nodiscard]] bool holds(point const& levels) const {
    return std::count(configs_.begin(), configs_.end(), levels) > 0;
  }

  void enter(point const& levels) {
    if (!barred_.contains(levels) && !holds(levels)) configs_.push_back(levels);
  }

  void bar(point levels) {
    std::erase(configs_, levels);
    barred_.insert(std::move(levels));
  }

  [[nodiscard]] std::size_t shapes() const { return rows_.size(); }

  /// `calls` is 0 for a shape that was drawn: those weigh alike, and a trace's by the time that
  /// they take in all. Throws if nothing can be timed there.
  void measure(std::string const& id, double calls, bool listed) {
    workload const subject = described(id);
    std::vector<config> ids;
    for (auto const& levels : configs_) {
      if (auto const found = subject.space.find(levels)) ids.push_back(*found);
    }
    if (ids.empty()) throw error("the rules refuse every config that was found");
    auto const result = time_each(subject, ids);
    auto const ranked = result.ranked();
    row found{subject.id, 1, listed};
    for (auto const& one : result.all) {
      outcome const status = one.result.status;
      if (one.result.ok()) {
        found.costs[point_of(subject.space, one.id)] = one.result.us;
      } else if (disqualifies(status) || (!ranked.empty() && status != outcome::not_timed)) {
        drop(subject, one.id, one.result);
      }
    }
    if (ranked.empty()) throw error("no config ran: " + result.all.front().result.message);
    found.best = ranked.front().result.us;
    if (calls > 0) found.weight = calls * found.best;
    rows_.push_back(std::move(found));
  }

  /// Keeps the default and the few that cover the shapes so far. Each has then passed as a winner.
  void narrow(std::size_t most_variants) {
    while (true) {
      auto const kept = covering(most_variants);
      if (!std::all_of(kept.begin(), kept.end(),
                       [&](point const& levels) { return prove(levels); }))
        continue;
      configs_ = kept;
      return;
    }
  }

  /// After `narrow`.
  [[nodiscard]] range_record record() const {
    if (configs_.empty())
      throw error(fmt::format("no config of {} works across the range", kind_.name));
    range_record range{};
    range.family = kind_.name;
    range.gpu = gpu_;
    range.multiprocessors = where_.multiprocessors;
    range.default_failed = barred_.contains(kind_.default_levels);
    for (auto const& levels : configs_) range.configs.push_back(proven_.at(levels));
    for (auto const& one : rows_) {
      auto& shape =
          range.shapes.emplace_back(range_shape{one.id, one.weight, one.listed, one.best, {}});
      for (auto const& levels : configs_) {
        auto& cost = shape.costs.emplace_back();
        if (one.costs.contains(levels)) cost = one.costs.at(levels);
      }
    }
    return range;
  }

 private:
  struct row {
    std::string id;
    double weight = 1;
    bool listed = false;
    double best = 0;
    std::map<point, double> costs{};

    [[nodiscard]] double loss(point const& levels) const {
      return costs.contains(levels) ? costs.at(levels) / best : HUGE_VAL;
    }
  };

  [[nodiscard]] workload described(std::string const& id) const {
    workload subject = kind_.describe(id);
    subject.gpu = gpu_;
    return subject;
  }

  /// As attempts, which take a third as long as finals: a dispatch gains more from further shapes
  /// than from further samples. The order is random, so that drift favours none over many shapes.
  [[nodiscard]] standings time_each(workload const& subject, std::vector<config> ids) const {
    random_stream(hash_name(subject.id)).shuffle(ids);
    where_.measurer->open(subject);
    standings timed;
    double best_us = HUGE_VAL;
    for (config const id : ids) {
      timed.all.push_back({id, where_.measurer->measure(subject, id, best_us)});
      if (auto const& last = timed.all.back().result; last.ok())
        best_us = std::min(best_us, last.us);
    }
    return timed;
  }

  void drop(workload const& subject, config id, measurement const& fault) {
    fmt::print(stderr, "Leaving out {}, which is {} on {}: {}\n", config_text(subject.space, id),
               name_of(fault.status), subject.id, fault.message);
    bar(point_of(subject.space, id));
  }

  [[nodiscard]] std::vector<point> covering(std::size_t most_variants) const {
    cost_table cost;
    std::vector<double> weights;
    for (auto const& one : rows_) {
      weights.push_back(one.weight);
      auto& losses = cost.emplace_back();
      for (auto const& levels : configs_) losses.push_back(one.loss(levels));
    }
    std::vector<point> variants;
    variants.reserve(configs_.size());
    for (auto const& levels : configs_) variants.push_back(variant_in(knobs_, levels));
    point const& usual = kind_.default_levels;
    std::set<point> paid_for;
    std::vector<point> kept;
    if (!barred_.contains(usual)) {
      paid_for.insert(variant_in(knobs_, usual));
      auto const ran = [&](row const& one) { return one.costs.contains(usual); };
      if (std::any_of(rows_.begin(), rows_.end(), ran)) kept.push_back(usual);
    }
    for (std::size_t const id : cover(cost, weights, variants, paid_for, most_variants)) {
      if (configs_[id] != usual) kept.push_back(configs_[id]);
    }
    return kept;
  }

  /// A degenerate shape can make the check blind, and is left out. If several do, the family is at
  /// fault.
  bool has_strong_check(workload const& subject, config id) {
    constexpr int most_blind = 3;
    try {
      if (where_.tools) require_strong_check(*where_.tools, subject, id);
      return true;
    } catch (campaign_stopped const&) {
      throw;
    } catch (error const& cause) {
      if (++blind_shapes_ > most_blind || rows_.size() == 1) throw;
      fmt::print(stderr, "Leaving out {}: {}\n", subject.id, cause.what());
      std::erase_if(rows_, [&](row const& one) { return one.id == subject.id; });
      return false;
    }
  }

  /// On the shape where it does best. One that fails is barred.
  bool prove(point const& levels) {
    if (proven_.contains(levels)) return true;
    auto const better = [&](row const& a, row const& b) { return a.loss(levels) < b.loss(levels); };
    workload const subject = described(std::min_element(rows_.begin(), rows_.end(), better)->id);
    config const id = *subject.space.find(levels);
    where_.measurer->open(subject);
    if (auto const fault = fault_in_winner(where_, subject, id)) {
      drop(subject, id, *fault);
      return false;
    }
    if (!has_strong_check(subject, id)) return false;
    proven_[levels] = {config_text(subject.space, id), subject.id, controls_on(where_, subject),
                       where_.tools && where_.tools->shares_state(subject, id)};
    return true;
  }

  any_family const& kind_;
  station where_;
  std::string gpu_;
  std::vector<knob_info> knobs_;
  std::vector<point> configs_;
  std::set<point> barred_;
  std::map<point, range_config> proven_;
  std::vector<row> rows_;
  int blind_shapes_ = 0;
};

}  // namespace tourney::detail
