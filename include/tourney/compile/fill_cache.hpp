#pragma once

// Slow to compile: include it from .ipp files only.

#include <string>
#include <utility>
#include <vector>

#include "tourney/compile/look_ahead.hpp"
#include "tourney/compile/pool.hpp"
#include "tourney/search/samples.hpp"
#include "tourney/support/progress.hpp"

namespace tourney::detail {

struct filled_cache {
  std::size_t compiled = 0;
  std::size_t cached = 0;
  std::vector<std::pair<config, std::string>> failures;  ///< They count as neither.
};

/// Compiles the default variant and then others, in a fixed random order, up to `most` in all.
inline filled_cache fill_cache(compile_pool& pool, workload const& subject, std::size_t most) {
  auto const order = sample_variants(subject.space, most);
  filled_cache done;
  progress meter("variants", order.size());
  std::size_t shown = pool.counts().compiled;
  look_ahead compiling(&pool, subject, order);
  for (config const id : order) {
    bool const cached = compiling.next().cached;
    if (auto const built = pool.obtain(subject, id); !built->failure.empty()) {
      done.failures.emplace_back(id, built->failure);
    } else {
      ++(cached ? done.cached : done.compiled);
    }
    std::size_t const now = pool.counts().compiled;  // A whole batch ends at once.
    if (cached) {
      meter.skip(1);
    } else if (now > shown) {
      meter.advance(pool.status(), now - std::exchange(shown, now));
    }
  }
  return done;
}

}  // namespace tourney::detail
