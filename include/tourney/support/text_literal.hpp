#pragma once

#include <cstddef>
#include <string_view>

namespace tourney::detail {

/// A string literal as a template argument.
template <std::size_t Size>
struct text_literal {
  // NOLINTNEXTLINE(google-explicit-constructor): the conversion is the point.
  constexpr text_literal(char const (&text)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) characters[i] = text[i];
  }
  [[nodiscard]] constexpr std::string_view view() const { return {characters, Size - 1}; }

  char characters[Size]{};
};

}  // namespace tourney::detail
