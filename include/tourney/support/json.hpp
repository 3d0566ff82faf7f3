#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tourney/support/error.hpp"

namespace tourney::detail {

/// Keeps keys in the order written, so that files read well and knobs keep their order.
using json = nlohmann::ordered_json;

inline constexpr int max_json_depth = 64;
inline constexpr std::size_t max_json_values = 4'000'000;
inline constexpr std::size_t max_json_keys = 65'536;

/// Refuses, before anything is built, what would cost far more than its text: copying a value
/// recurses, a value takes 16 bytes or more, and an object searches its keys for each one added.
/// The library's parse callback could count these, but takes quadratic time on a list of objects.
inline void refuse_costly_json(std::string_view text, std::string_view origin) {
  auto const require = [&](std::size_t count, std::size_t limit, char const* excess) {
    if (count > limit)
      throw error(fmt::format("{} {} than the limit of {}", origin, excess, limit));
  };
  std::vector<std::size_t> keys;  // Of each open object or array.
  std::size_t values = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    char const letter = text[at];
    if (letter == '"') {
      quoted = !quoted;
    } else if (quoted) {
      at += letter == '\\' ? 1 : 0;
    } else if (letter == '[' || letter == '{') {
      keys.push_back(0);
      require(keys.size(), max_json_depth, "nests deeper");
      require(++values, max_json_values, "has more values");
    } else if (letter == ',') {
      require(++values, max_json_values, "has more values");
    } else if (letter == ':' && !keys.empty()) {
      require(++keys.back(), max_json_keys, "has an object with more keys");
    } else if ((letter == ']' || letter == '}') && !keys.empty()) {
      keys.pop_back();
    }
  }
}

/// The library's message without its "[json.exception.…]" prefix.
inline std::string_view cause_of(json::exception const& failure) {
  std::string_view const message = failure.what();
  return message.substr(message.find("] ") + 2, 200);
}

/// `origin` names the file, or the line of one, in errors.
inline json parse_json(std::string_view text, std::string_view origin) {
  refuse_costly_json(text, origin);
  try {
    return json::parse(text);
  } catch (json::exception const& failure) {
    throw error(fmt::format("{} is not valid JSON: {}", origin, cause_of(failure)));
  }
}

/// A value that is valid JSON, but not what its place calls for.
struct damaged_value : error {
  using error::error;
};

/// Calls `decode()`, and names `origin` if a key is missing or has the wrong type.
template <class Decode>
auto decoding(std::string_view origin, Decode const& decode) {
  try {
    return decode();
  } catch (json::exception const& failure) {
    throw error(fmt::format("{} is damaged: {}", origin, cause_of(failure)));
  } catch (damaged_value const& failure) {
    throw error(fmt::format("{} is damaged: {}", origin, failure.what()));
  }
}

/// Text from compilers, drivers and models may be invalid UTF-8, which must not lose a record.
inline std::string to_text(json const& value, int indent = -1) {
  return value.dump(indent, ' ', false, json::error_handler_t::replace);
}

template <class T>
std::optional<T> optional_at(json const& object, char const* key) {
  auto const found = object.find(key);
  if (found == object.end() || found->is_null()) return std::nullopt;
  return found->template get<T>();
}

}  // namespace tourney::detail
