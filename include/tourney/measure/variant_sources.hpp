#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "tourney/measure/station.hpp"
#include "tourney/records/landscape.hpp"
#include "tourney/support/digest.hpp"

namespace tourney::detail {

/// Variants that were built into this program.
class compiled_ahead final : public variant_source {
 public:
  /// By the name of each family.
  explicit compiled_ahead(std::map<std::string, std::string> digests)
      : digests_(std::move(digests)) {}

  [[nodiscard]] std::pair<std::string, std::string> identity(
      workload const& subject) const override {
    return {"code of " + subject.family, digests_.at(subject.family)};
  }

 private:
  std::map<std::string, std::string> digests_;
};

/// A landscape, whose results stand for the code that gave them.
class recorded_variants final : public variant_source {
 public:
  explicit recorded_variants(landscape read) : recorded(std::move(read)) {
    std::string bytes;
    for (auto const& result : recorded.results) {
      fmt::format_to(std::back_inserter(bytes), "{} {} {}\n", name_of(result.status), result.us,
                     result.cost_seconds);
    }
    digest_ = short_digest(bytes);
  }

  [[nodiscard]] std::pair<std::string, std::string> identity(
      workload const& subject) const override {
    return {"landscape of " + subject.id, digest_};
  }

  landscape recorded;
  replay_evaluator answers{recorded};
  replay_compiler compiler{recorded};

 private:
  std::string digest_;
};

/// With one in flight, and a variant to each config, there are no compilers to simulate.
inline station replay_station(landscape recorded, int in_flight = 1) {
  auto const& knobs = recorded.workload.space.knobs();
  bool const shares_variants =
      !std::all_of(knobs.begin(), knobs.end(), std::mem_fn(&knob_info::compiled));
  bool const simulates = recorded.has_compile_times() && (in_flight > 1 || shares_variants);
  auto const source = std::make_shared<recorded_variants>(std::move(recorded));
  station where{std::shared_ptr<evaluator>(source, &source->answers), source};
  if (simulates) where.compiler = {source, &source->compiler};
  where.in_flight = in_flight;
  return where;
}

}  // namespace tourney::detail
