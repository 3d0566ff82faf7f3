#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "tourney/measure/device.hpp"
#include "tourney/support/averages.hpp"

namespace tourney::detail {

/// A control of every manifest: change it with the numbers below.
inline constexpr char const* timing_policy =
    "CUPTI span after a read-only L2 flush; median of 3 to 39 samples; finalists on 10 to 30 "
    "fresh, interleaved samples";

inline measurement summarize_samples(std::vector<double> const& samples) {
  return {.us = *stats::median(samples),
          .samples = static_cast<int>(samples.size()),
          .spread = stats::relative_spread(samples)};
}

/// Samples in growing batches, until the median is stable or the candidate is clearly slower than
/// `best_us`. Both the count and the kernel time are bounded, so unsteady clocks cannot stall it.
inline measurement sample_alone(device& gpu, device::slot candidate, double best_us) {
  constexpr double precision = 0.004;
  constexpr double clearly_slower = 1.25;
  // Three samples settle a long kernel. A short one is noisier, and more samples are nearly free.
  constexpr double short_kernel_us = 50;
  constexpr double enough_us = 3000;

  std::vector<double> samples;
  measurement summary;
  for (std::size_t const batch : {3, 6, 12, 18}) {
    auto const more = gpu.time(std::vector(batch, candidate));
    samples.insert(samples.end(), more.begin(), more.end());
    summary = summarize_samples(samples);
    bool const few = summary.samples <= 3;
    bool const slower =
        *std::min_element(samples.begin(), samples.end()) > clearly_slower * best_us;
    // The standard error of a median is 1.253 σ/√n, and σ is 1.483 times the MAD.
    bool const stable = 1.858 * summary.spread / std::sqrt(summary.samples) < precision;
    if (summary.us * summary.samples >= enough_us) break;
    if (few ? slower && summary.us > short_kernel_us : slower || stable) break;
  }
  return summary;
}

/// Samples in rounds that start from a different candidate each time, so that neither drift nor
/// going first favours any.
inline std::vector<measurement> sample_interleaved(
    device& gpu, std::span<device::slot const> candidates,
    std::function<void()> const& after_round = [] {}) {
  constexpr std::size_t rounds_per_batch = 10;
  constexpr std::size_t most_rounds = 30;
  constexpr double enough_us = 10'000;

  std::size_t const count = candidates.size();
  std::vector<std::vector<double>> samples(count);
  double spent_us = 0;
  for (std::size_t first = 0; first < most_rounds && spent_us < enough_us * double(count);
       first += rounds_per_batch) {
    std::vector<std::size_t> owners;
    std::vector<device::slot> turns;
    for (std::size_t turn = 0; turn < rounds_per_batch * count; ++turn) {
      owners.push_back((first + turn / count + turn) % count);
      turns.push_back(candidates[owners.back()]);
    }
    std::vector<double> times;
    for (std::size_t round = 0; round < rounds_per_batch; ++round) {
      // Short kernels go on in one batch. Long ones report in, or they would be taken for hung.
      bool const slow = times.empty() || *std::max_element(times.begin(), times.end()) > enough_us;
      auto const more = gpu.time(
          std::span(turns).subspan(times.size(), slow ? count : turns.size() - times.size()));
      times.insert(times.end(), more.begin(), more.end());
      after_round();
      if (!slow) break;
    }
    for (std::size_t turn = 0; turn < turns.size(); ++turn) {
      samples[owners[turn]].push_back(times[turn]);
    }
    spent_us = std::accumulate(times.begin(), times.end(), spent_us);
  }
  std::vector<measurement> summaries(count);
  std::transform(samples.begin(), samples.end(), summaries.begin(), summarize_samples);
  return summaries;
}

/// For an objective other than time, whose samples may take seconds each.
inline std::vector<measurement> sample_objective(
    device& gpu, std::string const& objective, std::span<device::slot const> candidates,
    std::size_t rounds, std::function<void(std::size_t)> const& begin_turn) {
  std::vector<std::vector<double>> samples(candidates.size());
  for (std::size_t turn = 0; turn < rounds * candidates.size(); ++turn) {
    std::size_t const owner = (turn / candidates.size() + turn) % candidates.size();
    begin_turn(owner);
    samples[owner].push_back(gpu.sample(objective, candidates[owner]));
    if (!std::isnormal(samples[owner].back()) || samples[owner].back() < 0) {
      throw candidate_failure(outcome::not_timed, "a sample of " + objective + " is not positive");
    }
  }
  std::vector<measurement> summaries(candidates.size());
  std::transform(samples.begin(), samples.end(), summaries.begin(), summarize_samples);
  return summaries;
}

}  // namespace tourney::detail
