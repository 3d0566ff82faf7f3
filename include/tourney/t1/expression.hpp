#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tourney/t1/evaluation.hpp"

namespace tourney::detail::t1 {

/// One expression of a T1 file. It is parsed and worked out here, and never executed.
class expression {
 public:
  static constexpr std::size_t steps_once = 1'000'000;  ///< For what is worked out once.
  static constexpr std::size_t steps_often = 10'000;    ///< For each config, or each element.

  /// `origin` says where it stands, for errors. A scope has a value for each of the `names`.
  expression(std::string text, std::string origin, std::vector<std::string> const& names = {},
             std::size_t most_steps = steps_often)
      : text_(std::move(text)), origin_(std::move(origin)), most_steps_(most_steps) {
    try {
      tree_ = parser::parse(text_, names, used_);
    } catch (mistake const& cause) {
      throw placed(cause);
    }
  }

  [[nodiscard]] std::string const& text() const { return text_; }

  /// The slots of the scope that it reads.
  [[nodiscard]] std::vector<std::size_t> const& used() const { return used_; }

  value operator()(std::span<value const> scope = {}) const {
    std::size_t steps = 0;
    return (*this)(scope, steps);
  }

  /// Adds what it took to `steps`.
  value operator()(std::span<value const> scope, std::size_t& steps) const {
    evaluation work(scope, most_steps_);
    try {
      value result = work.of(tree_);
      steps += work.steps();
      return result;
    } catch (mistake const& cause) {
      constexpr std::size_t steps_in_a_throw = 1000;
      steps += work.steps() + steps_in_a_throw;
      throw placed(cause);
    }
  }

  /// For a size, which must be a whole number.
  [[nodiscard]] long long whole(std::span<value const> scope = {}) const {
    try {
      return as_whole((*this)(scope));
    } catch (undefined const& cause) {
      throw placed({tree_.at, cause.what()});
    }
  }

 private:
  [[nodiscard]] error placed(mistake const& cause) const {
    constexpr std::size_t around = 40;
    std::size_t const first = cause.at - std::min(cause.at, around);
    std::string shown = text_.substr(first, 2 * around);
    std::replace_if(
        shown.begin(), shown.end(), [](char letter) { return letter < ' ' || letter > '~'; }, ' ');
    return error(origin_ + ", at position " + text_of(cause.at + 1) + ": " + cause.what() + "\n  " +
                 shown + "\n  " + std::string(cause.at - first, ' ') + '^');
  }

  std::string text_;
  std::string origin_;
  std::size_t most_steps_;
  node tree_;
  std::vector<std::size_t> used_;
};

}  // namespace tourney::detail::t1
