#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/ranges.h>

#include <string>
#include <utility>
#include <vector>

#include "tourney/support/json.hpp"
#include "tourney/t1/expression.hpp"

namespace tourney::detail::t1 {

/// A place in a T1 file, which may hold nothing. Its errors name the file and the place.
class field {
 public:
  /// The document must outlive it.
  field(json const& document, std::string file) : field(&document, std::move(file), "") {}

  explicit operator bool() const { return held_ != nullptr && !held_->is_null(); }

  [[nodiscard]] std::string origin() const { return path_.empty() ? file_ : file_ + ": " + path_; }

  [[noreturn]] void refuse(std::string const& cause) const { throw error(origin() + ' ' + cause); }

  [[nodiscard]] json const& raw() const {
    if (!*this) refuse("is missing");
    return *held_;
  }

  field operator[](std::string const& key) const {
    if (*this && !held_->is_object()) refuse("must be an object");
    return {*this && held_->contains(key) ? &held_->at(key) : nullptr, file_,
            path_.empty() ? key : path_ + '.' + key};
  }

  /// None, if it holds nothing.
  [[nodiscard]] std::vector<field> items() const {
    std::vector<field> all;
    if (!*this) return all;
    if (!held_->is_array()) refuse("must be a list");
    for (auto const& item : *held_)
      all.push_back({&item, file_, fmt::format("{}[{}]", path_, all.size())});
    return all;
  }

  [[nodiscard]] std::string text() const {
    if (!raw().is_string()) refuse("must be a string");
    auto words = held_->get<std::string>();
    auto const is_control = [](unsigned char letter) { return letter < ' '; };
    if (std::any_of(words.begin(), words.end(), is_control)) refuse("holds a control character");
    return words;
  }

  [[nodiscard]] std::string text_or(std::string const& usual) const {
    return *this ? text() : usual;
  }

  /// The one of these words that it holds in any case of letters, or else the `usual` one, if any.
  [[nodiscard]] std::string choice(std::vector<std::string> const& words,
                                   std::string const& usual = "") const {
    std::string const given = usual.empty() ? text() : text_or(usual);
    for (auto const& word : words) {
      if (lower_case(word) == lower_case(given)) return word;
    }
    refuse(fmt::format("is {:.40}, and must be one of {}", given, fmt::join(words, ", ")));
  }

  /// A string, or the same as plain JSON.
  [[nodiscard]] expression formula(std::vector<std::string> const& names = {},
                                   std::size_t most_steps = expression::steps_often) const {
    return {raw().is_string() ? held_->get<std::string>() : as_python(*held_), origin(), names,
            most_steps};
  }

  [[nodiscard]] value number() const {
    value found = formula()();
    if (!found.is_number()) refuse("must be a number");
    return found;
  }

 private:
  field(json const* held, std::string file, std::string path)
      : held_(held), file_(std::move(file)), path_(std::move(path)) {}

  static std::string as_python(json const& plain) {
    if (plain.is_boolean()) return plain.get<bool>() ? "True" : "False";
    if (!plain.is_array()) return to_text(plain);
    std::string text = "[";
    for (auto const& item : plain) text += as_python(item) + ", ";
    return text + ']';
  }

  json const* held_;
  std::string file_;
  std::string path_;
};

}  // namespace tourney::detail::t1
