#pragma once

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "tourney/records/tuning_store.hpp"
#include "tourney/retrieval/transfer.hpp"
#include "tourney/support/progress.hpp"
#include "tourney/support/stopwatch.hpp"
#include "tourney/tune/range.hpp"
#include "tourney/tune/shape_range.hpp"
#include "tourney/tune/survey.hpp"

namespace tourney::detail {

/// Shares a budget out among steps whose length shows only once they have run.
class pacer {
 public:
  explicit pacer(double seconds) : budget_(seconds) {}

  /// Whether another step, as long as the longest of its stage, ends within that share of it.
  [[nodiscard]] bool allows(double share) {
    double const now = clock_.seconds();
    longest_ = share == share_ ? std::max(longest_, now - last_) : 0;
    share_ = share;
    last_ = now;
    return now + longest_ < share * budget_;
  }

 private:
  stopwatch clock_;
  double budget_;
  double share_ = 0;
  double last_ = 0;
  double longest_ = 0;
};

inline std::vector<observation> verdicts_in(tuning_record const& tuning,
                                            search_space const& space) {
  std::vector<observation> seen;
  auto const add = [&](attempt_record const& line, bool fresh) {
    if (line.config.empty()) return;
    seen.push_back({stored_config(space, line.config, "a stored attempt"),
                    {.status = line.outcome, .us = line.us.value_or(0)},
                    fresh});
  };
  for (auto const& line : tuning.finals) add(line, true);
  if (tuning.run) {
    for (auto const& line : tuning.run->attempts) add(line, false);
  }
  return verdicts_of(std::move(seen));
}

class range_tuner {
 public:
  range_tuner(any_family const& kind, range_request const& request)
      : kind_(kind), request_(request), pace_(request.seconds) {
    auto const wanted = is_trace() ? read_trace(request.trace, kind)
                                   : draw_shapes(parse_bounds(request.bounds, kind), kind.pattern);
    keep_runnable(wanted);
    asked_ = fmt::format("{} {} {} {}", is_trace(), request.seconds, request.attempts,
                         request.max_variants);
    for (auto const& one : wanted) asked_ += fmt::format(" {}*{}", id_of(one), one.count);
    constexpr int most_searches = 96;
    anchors_ = representatives(shapes_, kind.pattern, most_searches);
  }

  /// The workloads that are worth a search, the most telling first.
  [[nodiscard]] std::vector<std::string> anchors() const {
    std::vector<std::string> ids;
    ids.reserve(anchors_.size());
    for (std::size_t const at : anchors_) ids.push_back(id_of(shapes_[at]));
    return ids;
  }

  [[nodiscard]] std::string const& asked() const { return asked_; }

  /// `session` has a venue for each anchor.
  range_record run(tuning_session const& session) {
    constexpr double until_searched = 0.35;
    constexpr double until_narrowed = 0.6;
    constexpr std::size_t enough_to_narrow = 96;
    std::set<std::string> searched;
    std::vector<search_results> searches;
    std::vector<std::size_t> order;
    for (std::size_t at = 0; at < anchors_.size(); ++at) {
      if (!pace_.allows(until_searched) && !searched.empty()) break;
      workload const& subject = session.venues[at].subject;
      auto const search = [&] {
        searches.push_back(
            {&subject, verdicts_in(session.explore(session.venues[at]), subject.space)});
      };
      if (!attempt(subject.id, search)) continue;
      searched.insert(subject.id);
      order.push_back(anchors_[at]);
    }
    if (searched.empty()) throw error("none of the shapes could be tuned");
    for (std::size_t at = 0; at < shapes_.size(); ++at) {
      if (!searched.contains(id_of(shapes_[at]))) order.push_back(at);
    }

    survey field(kind_, session.venues[0].where, session.venues[0].subject);
    nominate(field, searches);
    progress meter("shapes", order.size(), request_.seconds);
    std::size_t next = 0;
    auto const measure = [&](double share, std::size_t most) {
      for (; next < most && (pace_.allows(share) || field.shapes() == 0); ++next) {
        wanted_shape const& shape = shapes_[order[next]];
        std::string const id = id_of(shape);
        attempt(id, [&] {
          field.measure(id, is_trace() ? shape.count : 0, is_trace() || searched.contains(id));
        });
        meter.advance(id);
      }
    };
    measure(until_narrowed, std::min(enough_to_narrow, order.size()));
    field.narrow(request_.max_variants);
    measure(1, order.size());
    range_record range = field.record();
    range.searched = static_cast<int>(searched.size());
    return range;
  }

 private:
  struct search_results {
    workload const* subject;
    std::vector<observation> seen;
  };

  [[nodiscard]] bool is_trace() const { return !request_.trace.empty(); }

  [[nodiscard]] std::string id_of(wanted_shape const& shape) const {
    return kind_.pattern.format(shape.size, kind_.default_extents);
  }

  /// One shape that fails, for lack of memory say, does not cost the others.
  template <class Step>
  static bool attempt(std::string const& id, Step const& step) {
    try {
      step();
      return true;
    } catch (campaign_stopped const&) {
      throw;
    } catch (error const& cause) {
      fmt::print(stderr, "Leaving out {}: {}\n", id, cause.what());
      return false;
    }
  }

  /// The rules may refuse a drawn shape. One of a trace was called, so its refusal is told.
  void keep_runnable(std::vector<wanted_shape> const& wanted) {
    constexpr double until_listed = 0.1;
    std::size_t const most = is_trace() ? most_trace_shapes : most_range_shapes;
    std::string refusal;
    for (auto const& one : wanted) {
      if (shapes_.size() == most || (!pace_.allows(until_listed) && !shapes_.empty())) break;
      try {
        kind_.describe(id_of(one));
        shapes_.push_back(one);
      } catch (error const& cause) {
        refusal = cause.what();
        if (is_trace()) fmt::print(stderr, "Leaving out a shape: {}\n", refusal);
      }
    }
    if (shapes_.empty()) throw error("the rules refuse all of these shapes. For one, " + refusal);
  }

  /// Enters the best of each search that found no earlier entrant about as fast, and what the
  /// searches together expect most of.
  static void nominate(survey& field, std::vector<search_results> const& searches) {
    constexpr double about_as_fast = 1.02;
    std::size_t const each = std::clamp<std::size_t>(32 / searches.size(), 1, 4);
    std::vector<transfer_source> sources;
    std::set<point> ready;
    for (auto const& [subject, seen] : searches) {
      search_space const& space = subject->space;
      auto& source = sources.emplace_back(transfer_source{subject->id, subject->gpu});
      for (auto const& one : seen) {
        point const levels = point_of(space, one.id);
        source.results.push_back({levels, one.result.ok() ? one.result.us : HUGE_VAL});
        if (one.result.ok()) ready.insert(variant_in(space.knobs(), levels));
        if (disqualifies(one.result.status)) field.bar(levels);
      }
      auto const ranked = fastest_first(seen);
      auto const serves = [&](observation const& one) {
        return one.result.us <= about_as_fast * ranked.front().result.us &&
               field.holds(point_of(space, one.id));
      };
      if (std::any_of(ranked.begin(), ranked.end(), serves)) continue;
      for (config const id : first_configs(ranked, each)) field.enter(point_of(space, id));
    }
    search_space const& space = searches.front().subject->space;
    transfer_model const model(space, sources);
    int wanted = 4;
    for (auto const& levels : model.leaders().front()) {  // No time is left to compile others.
      if (ready.contains(variant_in(space.knobs(), levels)) && wanted-- > 0) field.enter(levels);
    }
  }

  any_family const& kind_;
  range_request const& request_;
  pacer pace_;
  std::string asked_;
  std::vector<wanted_shape> shapes_;
  std::vector<std::size_t> anchors_;  ///< Positions among those.
};

/// Whether each config was proven on the code and under the policies of this station.
inline bool is_current(range_record const& range, any_family const& kind, station const& where) {
  return std::all_of(range.configs.begin(), range.configs.end(), [&](range_config const& one) {
    try {
      workload subject = kind.describe(one.proven_on);
      subject.gpu = range.gpu;
      return one.controls == controls_on(where, subject);
    } catch (error const&) {  // The rules have changed.
      return false;
    }
  });
}

inline tuned_range summary_of(range_record const& range, any_family const& kind, bool stored) {
  std::set<point> variants;
  for (auto const& one : range.configs) {
    auto const space = kind.describe(one.proven_on).space;
    variants.insert(space.variant_of(stored_config(space, one.config, "a range's config")));
  }
  return {range.family,         range.searched,  range.shapes.size(),
          range.configs.size(), variants.size(), stored};
}

TOURNEY_ENTRY tuned_range tune_range(study_definition const& study, live_options live,
                                     tune_options options, resource_options const& resources,
                                     range_request const& request) {
  constexpr int fewest_searches = 8;
  any_family const& kind = family_of_list(study, request.family);
  range_tuner tuner(kind, request);
  // Searches that met a fault are kept, but apart, or export would ship each one's winner.
  fs::path const store = std::exchange(options.store, options.store / "range_searches");
  options.limits = {request.attempts, std::max(1, request.seconds / fewest_searches)};
  live.workloads = tuner.anchors();
  auto const session = start_tuning(study, live, options, resources);
  venue const& first = session.venues.front();

  fs::path const file = range_file(shelf_of(store, first.subject.gpu, live.objective), kind.name);
  std::string const asked = short_digest(options.arm + ' ' + tuner.asked());
  auto const stored_in = [](fs::path const& path) {
    return fs::exists(path) ? std::optional(read_range(path)) : std::nullopt;
  };
  auto const last = stored_in(file);
  bool const asked_last = last && last->request == asked;
  auto range = asked_last ? last : stored_in(earlier_range_file(file, asked));
  bool const is_known = range && !options.again && is_current(*range, kind, first.where);
  if (is_known && asked_last) return summary_of(*range, kind, true);
  if (!is_known) {
    range = tuner.run(session);
    range->request = asked;
  }
  if (last && !asked_last) range_format.save(earlier_range_file(file, last->request), *last);
  range_format.save(file, *range);
  return summary_of(*range, kind, is_known);
}

}  // namespace tourney::detail
