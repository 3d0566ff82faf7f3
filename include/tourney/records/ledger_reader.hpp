#pragma once

// Slow to compile: include it from .ipp files only.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tourney/records/history.hpp"
#include "tourney/records/run_record.hpp"
#include "tourney/records/space_lister.hpp"
#include "tourney/support/codec.hpp"

namespace tourney::detail {

/// Gathers lines of ledgers, whose configs are JSON, into a history.
class ledger_reader {
 public:
  void add(attempt_record const& line, bool fresh) {
    if (line.config.empty()) return;
    auto [known, is_new] = ids_.try_emplace(line.config);
    if (is_new) {
      json const values = encode(line.config);
      if (!configs_) configs_.emplace(keys_of(values));
      known->second = configs_->add(values);
    }
    seen_.push_back({known->second, {.status = line.outcome, .us = line.us.value_or(0)}, fresh});
  }

  void add(run_record const& record) {
    for (auto const& line : record.attempts) add(line, false);
    auto const end = record.correct ? outcome::measured : outcome::wrong;
    add({"", record.selected_config, end, record.selected_us, 0, "", {}}, true);
  }

  [[nodiscard]] bool empty() const { return seen_.empty(); }

  history finish(workload subject, std::string const& origin) && {
    if (configs_) subject.space = configs_->space();
    return {std::move(subject), std::move(seen_), origin};
  }

 private:
  std::optional<space_lister> configs_;
  std::map<std::string, config> ids_;
  std::vector<observation> seen_;
};

}  // namespace tourney::detail
