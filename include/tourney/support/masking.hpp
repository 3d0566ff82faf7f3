#pragma once

// Servers quote the keys that they are sent: whole or in part, and in any escaped form.

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tourney/support/text.hpp"

namespace tourney::detail {

struct escaped_letter {
  char letter;
  std::size_t size;
};

/// The ASCII character that `text` starts with, if JSON, C, a URL or HTML has escaped it.
inline std::optional<escaped_letter> escape_at(std::string_view text) {
  struct numeric {
    std::string_view start;
    int base;
    std::size_t digits;  ///< 0 if a semicolon ends them.
  };
  constexpr std::array<numeric, 6> numerics{{{"\\u", 16, 4},
                                             {"\\x", 16, 2},
                                             {"%25", 16, 2},
                                             {"%", 16, 2},
                                             {"&#x", 16, 0},
                                             {"&#", 10, 0}}};
  constexpr std::array<std::pair<std::string_view, char>, 7> named{{{"&amp;", '&'},
                                                                    {"&lt;", '<'},
                                                                    {"&gt;", '>'},
                                                                    {"&quot;", '"'},
                                                                    {"&sol;", '/'},
                                                                    {"&plus;", '+'},
                                                                    {"&equals;", '='}}};
  if (text[0] != '\\' && text[0] != '%' && text[0] != '&') return std::nullopt;
  for (auto const& [entity, letter] : named) {
    if (text.starts_with(entity)) return escaped_letter{letter, entity.size()};
  }
  for (auto const& form : numerics) {
    if (!text.starts_with(form.start)) continue;
    auto const digits = text.substr(form.start.size(), form.digits > 0 ? form.digits : 8);
    unsigned code = 128;
    auto const read = static_cast<std::size_t>(
        std::from_chars(digits.data(), digits.data() + digits.size(), code, form.base).ptr -
        digits.data());
    bool const ended = form.digits > 0 ? read == form.digits : digits.substr(read, 1) == ";";
    if (code < 128 && ended) {
      return escaped_letter{static_cast<char>(code),
                            form.start.size() + read + (form.digits > 0 ? 0 : 1)};
    }
  }
  return std::nullopt;
}

/// Text in lower case, without escapes or backslashes.
struct unescaped_text {
  std::string letters;
  std::vector<std::size_t> bounds{0};  ///< Letter i stands for the bytes up to `bounds[i + 1]`.

  explicit unescaped_text(std::string_view text) {
    for (std::size_t at = 0; at < text.size();) {
      auto const next = escape_at(text.substr(at)).value_or(escaped_letter{text[at], 1});
      at += next.size;
      if (next.letter == '\\') continue;
      letters += next.letter;
      bounds.push_back(at);
    }
    letters = lower_case(letters);
  }
};

/// `text` with "***" in place of any six characters in a row of a secret, or of a whole one of four
/// or five. What `harmless` holds too is left: a placeholder key, such as "none", may be a word.
inline std::string masked(std::string_view text, std::vector<std::string> const& secrets,
                          std::string_view harmless = {}) {
  constexpr std::size_t longest_piece = 6;
  constexpr std::size_t shortest_piece = 4;
  unescaped_text const plain(text);
  std::string const known = unescaped_text(harmless).letters;
  std::vector<bool> hidden(plain.letters.size());
  for (auto const& secret : secrets) {
    std::string const letters = unescaped_text(secret).letters;
    std::size_t const size = std::clamp(letters.size(), shortest_piece, longest_piece);
    for (std::size_t start = 0; start + size <= letters.size(); ++start) {
      auto const piece = std::string_view(letters).substr(start, size);
      auto at = plain.letters.find(piece);
      if (at == std::string::npos || known.find(piece) != std::string::npos) continue;
      for (; at != std::string::npos; at = plain.letters.find(piece, at + 1)) {
        std::fill_n(hidden.begin() + static_cast<std::ptrdiff_t>(at), size, true);
      }
    }
  }
  std::string shown;
  for (std::size_t at = 0; at < hidden.size(); ++at) {
    if (!hidden[at]) {
      shown += text.substr(plain.bounds[at], plain.bounds[at + 1] - plain.bounds[at]);
    } else if (at == 0 || !hidden[at - 1]) {
      shown += "***";
    }
  }
  return shown.append(text.substr(plain.bounds.back()));
}

/// A server's words as one short line, for a terminal and for records.
inline std::string fit_to_show(std::string_view text, std::vector<std::string> const& secrets) {
  std::string shown = masked(text.substr(0, 16384), secrets).substr(0, 400);
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char at) { return at < ' '; }, ' ');
  return shown;
}

}  // namespace tourney::detail
