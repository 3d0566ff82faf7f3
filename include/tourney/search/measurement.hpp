#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tourney {

/// What became of an attempt.
enum class outcome {
  measured,
  wrong,    ///< Its output failed the check, or it wrote where it must not.
  crashed,  ///< It faulted on the GPU, or took the worker down.
  timed_out,
  out_of_memory,
  not_launched,  ///< The compiler or the driver refused it.
  not_timed,     ///< It was correct, but the timer gave no usable sample.
  invalid,       ///< The proposal is not a config of the space.
  duplicate      ///< The run had already tried it.
};

struct measurement {
  outcome status = outcome::measured;
  double us = 0;  ///< The median sample, in microseconds. Meaningful only if `ok()`.
  int samples = 0;
  double spread = 0;        ///< The samples' median absolute deviation, as a share of their median.
  double cost_seconds = 0;  ///< What it cost to obtain.
  std::string message{};    ///< Why it failed.
  double compile_seconds = 0;  ///< The part of its cost that went to compiling.
  double waited_seconds = 0;   ///< For a turn on the GPU. No cost or run's clock includes it.

  [[nodiscard]] bool ok() const { return status == outcome::measured; }
};

namespace detail {

inline constexpr std::array<std::string_view, 9> outcome_names{
    "measured",     "wrong",     "crashed", "timed_out", "out_of_memory",
    "not_launched", "not_timed", "invalid", "duplicate"};

constexpr std::string_view name_of(outcome status) {
  return outcome_names[static_cast<std::size_t>(status)];
}

inline std::optional<outcome> outcome_named(std::string_view name) {
  auto const* const at = std::find(outcome_names.begin(), outcome_names.end(), name);
  if (at == outcome_names.end()) return std::nullopt;
  return static_cast<outcome>(at - outcome_names.begin());
}

/// Such a config must never win, even if it passes another time.
constexpr bool disqualifies(outcome status) {
  return status == outcome::wrong || status == outcome::crashed;
}

inline measurement failure(outcome status, std::string message) {
  return {.status = status, .message = std::move(message)};
}

/// How the message of a `not_launched` starts if it was the compiler that refused.
inline constexpr char const* compile_refusal = "it does not compile: ";

}  // namespace detail

constexpr auto const& names_of(outcome /*status*/) { return detail::outcome_names; }

}  // namespace tourney
