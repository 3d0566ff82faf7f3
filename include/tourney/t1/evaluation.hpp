#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tourney/t1/syntax.hpp"

namespace tourney::detail::t1 {

/// Works out one tree. Each node, and each item that it makes or reads, is a step.
class evaluation {
  using kind = node::kind;

 public:
  evaluation(std::span<value const> scope, std::size_t most_steps)
      : scope_(scope), most_steps_(most_steps) {}

  [[nodiscard]] std::size_t steps() const { return steps_; }

  value of(node const& tree) {
    try {
      spend(1);
      return unplaced(tree);
    } catch (undefined const& cause) {
      throw mistake(tree.at, cause.what());
    }
  }

 private:
  void spend(std::size_t steps) {
    if (steps > most_steps_ - steps_)
      throw undefined("it takes more than the limit of " + text_of(most_steps_) + " steps");
    steps_ += steps;
  }

  value unplaced(node const& tree) {
    auto const& parts = tree.parts;
    switch (tree.is) {
      case kind::name: return scope_[tree.code];
      case kind::counter: return counters_[tree.code];
      case kind::arithmetic: return operate(tree);
      case kind::comparison: return value(chain_holds(parts));
      case kind::negation: return value(!of(parts[0]).truth());
      case kind::conjunction: return first_that_is(false, parts);
      case kind::disjunction: return first_that_is(true, parts);
      case kind::choice: return of(parts[of(parts[1]).truth() ? 0 : 2]);
      case kind::list: return value(each_of(parts));
      case kind::comprehension: return comprehend(parts);
      case kind::call: return call(static_cast<function>(tree.code), each_of(parts));
      case kind::index: return item(each_of(parts));
      default: return tree.constant;
    }
  }

  std::vector<value> each_of(std::vector<node> const& parts) {
    std::vector<value> all;
    all.reserve(parts.size());
    for (auto const& part : parts) all.push_back(of(part));
    return all;
  }

  value operate(node const& tree) {
    auto const operation = static_cast<arithmetic>(tree.code);
    value const left = of(tree.parts[0]);
    value const right = of(tree.parts[1]);
    if (operation != arithmetic::add || left.is() != value::kind::list)
      return calculate(operation, left, right);
    spend(left.items().size() + right.items().size());
    auto both = left.items();
    both.insert(both.end(), right.items().begin(), right.items().end());
    return value(std::move(both));
  }

  bool holds(relation wanted, value const& left, value const& right) {
    switch (wanted) {
      case relation::equal: return are_equal(left, right);
      case relation::unequal: return !are_equal(left, right);
      case relation::less: return is_less(left, right);
      case relation::at_most: return !is_less(right, left);
      case relation::greater: return is_less(right, left);
      case relation::at_least: return !is_less(left, right);
      default: break;
    }
    spend(right.items().size());
    auto const is_it = [&](value const& one) { return are_equal(left, one); };
    return std::any_of(right.items().begin(), right.items().end(), is_it) ==
           (wanted == relation::in);
  }

  bool chain_holds(std::vector<node> const& parts) {
    value left = of(parts[0]);
    for (auto const& link : std::span(parts).subspan(1)) {
      value right = of(link.parts[0]);
      if (!holds(static_cast<relation>(link.code), left, right)) return false;
      left = std::move(right);
    }
    return true;
  }

  /// Or else the last.
  value first_that_is(bool truth, std::vector<node> const& parts) {
    for (auto const& part : std::span(parts).first(parts.size() - 1)) {
      if (value found = of(part); found.truth() == truth) return found;
    }
    return of(parts.back());
  }

  value comprehend(std::vector<node> const& parts) {
    value const source = of(parts[1]);
    std::vector<value> made;
    for (auto const& one : source.items()) {
      counters_.push_back(one);
      if (parts.size() < 3 || of(parts[2]).truth()) made.push_back(of(parts[0]));
      counters_.pop_back();
    }
    return value(std::move(made));
  }

  static value item(std::vector<value> const& list_and_index) {
    auto const& all = list_and_index[0].items();
    long long const at = list_and_index[1].whole();
    if (at >= std::ssize(all) || at < -std::ssize(all))
      throw undefined("the list has no item " + text_of(at));
    return all[at < 0 ? at + std::ssize(all) : at];
  }

  value range(std::vector<value> const& given) {
    if (given.empty() || given.size() > 3) throw undefined("range takes one to three numbers");
    long long const end = given[given.size() > 1 ? 1 : 0].whole();
    long long const step = given.size() > 2 ? given[2].whole() : 1;
    if (step == 0) throw undefined("a range's step cannot be zero");
    std::vector<value> made;
    for (long long at = given.size() > 1 ? given[0].whole() : 0; step > 0 ? at < end : at > end;) {
      spend(1);
      made.emplace_back(at);
      if (__builtin_add_overflow(at, step, &at)) break;
    }
    return value(std::move(made));
  }

  value call(function called, std::vector<value> const& given) {
    if (called == function::range) return range(given);
    if (called == function::min || called == function::max) {
      auto const& all = given.size() == 1 ? given[0].items() : given;
      if (all.empty()) throw undefined("there is nothing to choose from");
      spend(all.size());
      return called == function::min ? *std::min_element(all.begin(), all.end(), is_less)
                                     : *std::max_element(all.begin(), all.end(), is_less);
    }
    if (given.size() != 1) throw undefined("this function takes one value");
    value const& one = given[0];
    if (called == function::len) return value(static_cast<long long>(one.items().size()));
    if (called == function::abs)
      return calculate(arithmetic::multiply, one, value(one.real() < 0 ? -1LL : 1LL));
    if (called == function::integer)
      return value(as_whole(one.is_whole() ? one : value(std::trunc(one.real()))));
    spend(one.items().size());
    return one;
  }

  std::span<value const> scope_;
  std::vector<value> counters_;
  std::size_t most_steps_;
  std::size_t steps_ = 0;
};

}  // namespace tourney::detail::t1
