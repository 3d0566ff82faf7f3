#pragma once

// Slow to compile: include it from .ipp files only.

#include <string>
#include <vector>

#include "tourney/records/controls.hpp"
#include "tourney/records/file_format.hpp"
#include "tourney/records/history.hpp"

namespace tourney::detail {

/// The configs that an unfinished sweep has measured: a line of controls, then a line for each.
class sweep_journal {
 public:
  static constexpr file_format format{"tourney sweep journal"};

  /// Starts the journal, or resumes one that was made under the same controls.
  sweep_journal(fs::path path, controls const& now) : path_(std::move(path)), log_(path_) {
    if (log_.lines().empty()) {
      log_.append(to_text(format.write(head{now})));
      return;
    }
    auto const stored = format.read<head>(parse_json(log_.lines()[0], name()), name());
    require_same_controls(stored.controls, now, name(), "Remove it, or give another --out.");
  }

  /// What it held when it opened. A damaged line is named on standard error, and left out.
  [[nodiscard]] history read(workload const& subject) const {
    history past{subject, {}, "sweep " + name()};
    for (std::size_t at = 1; at < log_.lines().size(); ++at) {
      std::string const origin = fmt::format("line {} of {}", at + 1, name());
      try {
        json const stored = parse_json(log_.lines()[at], origin);
        auto const one = decoding(origin, [&] { return decode<line>(stored); });
        if (one.config >= subject.space.size()) throw error(origin + " names no config");
        past.observations.push_back({one.config,
                                     {one.outcome, one.us, one.samples, one.spread,
                                      one.cost_seconds, one.message, one.compile_seconds.value}});
      } catch (error const& damage) {
        fmt::print(stderr, "{}\n  Its config is measured again.\n", damage.what());
      }
    }
    return past;
  }

  void append(config id, measurement const& result) {
    line const entry{
        result.status,  result.us, result.samples,          result.spread, result.cost_seconds,
        result.message, id,        {result.compile_seconds}};
    log_.append(to_text(encode(entry)), durability::cached);
  }

  void remove() const { fs::remove(path_); }

 private:
  struct head {
    BOOST_HANA_DEFINE_STRUCT(head, (detail::controls, controls));
  };

  struct line {
    BOOST_HANA_DEFINE_STRUCT(line, (tourney::outcome, outcome), (double, us), (int, samples),
                             (double, spread), (double, cost_seconds), (std::string, message),
                             (tourney::config, config), (sparse_number, compile_seconds));
  };

  [[nodiscard]] std::string name() const { return path_.string(); }

  fs::path path_;
  journal log_;
};

}  // namespace tourney::detail
