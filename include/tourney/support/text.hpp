#pragma once

#include <charconv>
#include <string>
#include <string_view>
#include <type_traits>

namespace tourney::detail {

/// Of ASCII letters only, whatever the locale.
inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

/// Text as it is, and a number in the fewest digits that give its value back.
template <class Value>
std::string text_of(Value const& value) {
  if constexpr (std::is_same_v<Value, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_arithmetic_v<Value>) {
    char digits[48];
    return {digits, std::to_chars(digits, digits + sizeof digits, value).ptr};
  } else {
    return std::string(value);
  }
}

}  // namespace tourney::detail
