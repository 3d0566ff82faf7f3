#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>

#include "tourney/t1/value.hpp"

namespace tourney::detail::t1 {

/// A mistake at a position in an expression's text.
struct mistake : error {
  mistake(std::size_t position, std::string const& cause) : error(cause), at(position) {}
  std::size_t at;
};

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

constexpr bool is_in_name(char letter) {
  return is_digit(letter) || letter == '_' || ((letter | 32) >= 'a' && (letter | 32) <= 'z');
}

constexpr bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::all_of(text.begin(), text.end(), is_in_name);
}

/// Reads an expression's text one token ahead.
class tokens {
 public:
  explicit tokens(std::string_view text) : text_(text) { advance(); }

  /// Empty at the end.
  [[nodiscard]] std::string_view next() const { return text_.substr(start_, end_ - start_); }
  [[nodiscard]] std::size_t position() const { return start_; }

  void advance() {
    start_ = end_ = std::min(text_.find_first_not_of(" \t\r\n", end_), text_.size());
    if (end_ == text_.size()) return;
    if (at_number()) return pass_number();
    if (at_string()) return pass_string();
    while (is_in_name(letter(end_))) ++end_;
    if (end_ > start_) return;
    auto const pairs = {"**", "//", "<<", ">>", "<=", ">=", "==", "!="};
    end_ += std::count(pairs.begin(), pairs.end(), text_.substr(start_, 2)) + 1;
  }

  bool accept(std::string_view wanted) {
    if (next() != wanted) return false;
    advance();
    return true;
  }

  void expect(std::string const& wanted) {
    if (!accept(wanted)) throw unexpected("`" + wanted + "`");
  }

  [[nodiscard]] mistake unexpected(std::string const& wanted) const {
    bool const shown = !next().empty() && next()[0] > ' ' && next()[0] <= '~' && !at_string();
    return {start_, "expected " + wanted + ", and found " +
                        (shown            ? "`" + std::string(next().substr(0, 40)) + "`"
                         : next().empty() ? "the end"
                                          : "something else")};
  }

  [[nodiscard]] bool at_literal() const {
    return at_number() || at_string() || next() == "True" || next() == "False";
  }

  [[nodiscard]] value literal() const {
    if (at_string()) return value(std::string(next().substr(1, next().size() - 2)));
    if (!at_number()) return value(next() == "True");
    if (next().find_first_of(".eE") != std::string_view::npos) return value(number<double>());
    auto const whole = number<long long>();
    if (whole != 0 && next()[0] == '0') throw mistake(start_, "a whole number cannot start with 0");
    return value(whole);
  }

 private:
  [[nodiscard]] char letter(std::size_t at) const { return at < text_.size() ? text_[at] : '\0'; }

  [[nodiscard]] bool at_number() const {
    return is_digit(letter(start_)) || (letter(start_) == '.' && is_digit(letter(start_ + 1)));
  }

  [[nodiscard]] bool at_string() const { return letter(start_) == '\'' || letter(start_) == '"'; }

  void pass_number() {
    auto const in_exponent = [&] {
      return (letter(end_) == '+' || letter(end_) == '-') && (letter(end_ - 1) | 32) == 'e';
    };
    while (is_in_name(letter(end_)) || letter(end_) == '.' || in_exponent()) ++end_;
  }

  /// It becomes the text of a macro, so it must stay on its line.
  void pass_string() {
    constexpr std::size_t longest = 256;
    for (++end_; letter(end_) != text_[start_]; ++end_) {
      if (letter(end_) >= ' ' && letter(end_) <= '~' && letter(end_) != '\\' &&
          end_ - start_ <= longest)
        continue;
      throw mistake(end_, "a string is up to 256 plain characters in quotes, with no backslash");
    }
    ++end_;
  }

  template <class Number>
  [[nodiscard]] Number number() const {
    Number read = 0;
    auto const [end, failure] = std::from_chars(text_.data() + start_, text_.data() + end_, read);
    if (failure == std::errc() && end == text_.data() + end_) return read;
    throw unexpected("a decimal number that fits in 64 bits");
  }

  std::string_view text_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
};

}  // namespace tourney::detail::t1
