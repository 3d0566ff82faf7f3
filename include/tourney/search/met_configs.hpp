#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "tourney/search/knobs.hpp"

namespace tourney::detail {

/// Numbers the configs of an unlisted space in the order in which they are met, by any thread.
class met_configs {
 public:
  config id_of(std::span<level const> levels) {
    std::scoped_lock const lock(mutex_);
    auto const [at, is_new] =
        ids_.try_emplace(point(levels.begin(), levels.end()), static_cast<config>(rows_.size()));
    if (is_new) rows_.push_back(&at->first);
    return at->second;
  }

  /// It stays valid as long as this does.
  [[nodiscard]] std::span<level const> levels(config id) const {
    std::scoped_lock const lock(mutex_);
    return *rows_.at(id);
  }

  [[nodiscard]] std::size_t size() const {
    std::scoped_lock const lock(mutex_);
    return rows_.size();
  }

 private:
  mutable std::mutex mutex_;
  std::map<point, config> ids_;
  std::vector<point const*> rows_;
};

}  // namespace tourney::detail
