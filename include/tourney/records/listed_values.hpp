#pragma once

// The values in other tuners' files, any of which may be in quotes.
// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <initializer_list>
#include <string>
#include <vector>

#include "tourney/search/measurement.hpp"
#include "tourney/support/averages.hpp"
#include "tourney/support/json.hpp"
#include "tourney/support/text.hpp"

namespace tourney::detail {

/// The number or boolean that a string spells, and any other value as it is.
inline json unquoted(json const& value) {
  constexpr std::size_t longest = 400;  // KTT writes every digit of a double.
  if (!value.is_string()) return value;
  auto const& text = value.get_ref<std::string const&>();
  if (text.size() > longest) return value;
  json plain = json::parse(lower_case(text), nullptr, false);
  return plain.is_number() || plain.is_boolean() ? plain : value;
}

/// A name, or a list of them.
inline std::vector<std::string> names_at(json const& object, char const* key) {
  return object.value(key, json()).is_string() ? std::vector{object.at(key).get<std::string>()}
                                               : optional_at<std::vector<std::string>>(object, key)
                                                     .value_or(std::vector<std::string>{});
}

/// Refuses a string such as "2,5" or "3 ms", which is no word for a failure, and no number either.
inline json time_or_word(json const& value) {
  json plain = unquoted(value);
  if (plain.is_number() || plain.is_null()) return plain;
  if (plain.is_string()) {
    auto const& text = plain.get_ref<std::string const&>();
    auto const start = text.find_first_not_of(" +-.,");
    if (start == std::string::npos || text[start] < '0' || text[start] > '9') return plain;
  }
  throw damaged_value(
      fmt::format("the time {:.80} must be a plain number, as in 2.5", to_text(value)));
}

/// The times under those of `keys` that `object` has, added up.
inline double sum_of_keys(json const& object, std::initializer_list<char const*> keys) {
  double sum = 0;
  for (char const* key : keys) {
    auto const found = object.find(key);
    json const time = found == object.end() ? json() : time_or_word(*found);
    if (time.is_number()) sum += std::max(0.0, time.get<double>());
  }
  return sum;
}

/// The raw times under `key`, which tuners may leave out.
inline std::vector<double> samples_at(json const& object, char const* key) {
  std::vector<double> samples;
  if (auto const found = object.find(key); found != object.end()) {
    for (auto const& sample : *found) {
      if (json const time = time_or_word(sample); time.is_number()) samples.push_back(time);
    }
  }
  return samples;
}

/// Kernel Tuner's words for a failure, which any of a config's results may hold.
inline bool is_failure_word(json const& value) {
  if (!value.is_string()) return false;
  auto const& word = value.get_ref<std::string const&>();
  return word == "CompilationFailedConfig" || word == "RuntimeFailedConfig" ||
         word == "InvalidConfig" || word == "ErrorConfig";
}

inline measurement listed_failure(std::string const& word) {
  bool const refused = word.starts_with("Compilation") || word.starts_with("Invalid");
  return failure(refused ? outcome::not_launched : outcome::crashed, word);
}

/// `value` is a number of units, or a word for a failure.
inline measurement listed_result(json const& value, double us_per_unit,
                                 std::vector<double> const& samples) {
  json const time = time_or_word(value);
  if (time.is_string()) return listed_failure(time.get<std::string>());
  if (time.is_null()) return failure(outcome::not_timed, "it has no time");
  constexpr double old_failure_mark = 1e20;  // Kernel Tuner's, before it had words.
  double const us = time.get<double>() * us_per_unit;
  if (us <= 0 || time >= old_failure_mark) {
    return failure(outcome::not_timed, fmt::format("its time is {:.80}", to_text(time)));
  }
  return {.us = us,
          .samples = static_cast<int>(samples.size()),
          .spread = stats::relative_spread(samples)};
}

}  // namespace tourney::detail
