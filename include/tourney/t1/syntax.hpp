#pragma once

// The part of Python that T1's expressions may use, as a tree. docs/t1.md lists it.

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tourney/t1/tokens.hpp"

namespace tourney::detail::t1 {

inline constexpr std::size_t most_characters = 100'000;
inline constexpr int most_depth = 100;

inline constexpr std::array<std::string_view, 7> functions{"range", "list", "min", "max",
                                                           "len",   "abs",  "int"};
enum class function { range, list, min, max, len, abs, integer };

inline constexpr std::array<std::string_view, 8> relations{
    "==", "!=", "<", "<=", ">", ">=", "in", "not"};
enum class relation { equal, unequal, less, at_most, greater, at_least, in, not_in };

struct node {
  enum class kind {
    literal,
    name,        ///< `code` is its slot in the scope.
    counter,     ///< Of a comprehension; `code` counts those around that one.
    arithmetic,  ///< `code` is the operation.
    comparison,  ///< A value, and then a `link` for each further one.
    link,        ///< `code` is the relation.
    negation,
    conjunction,
    disjunction,
    choice,  ///< The value, the condition, and the other value.
    list,
    comprehension,  ///< The item, the source, and perhaps a condition.
    call,           ///< `code` is the function.
    index
  };

  kind is = kind::literal;
  std::size_t at = 0;
  std::size_t code = 0;
  std::vector<node> parts{};
  value constant{};
  int height = 1;
};

class parser {
  using kind = node::kind;

 public:
  /// `used` gets the slots of the `names` that the text holds.
  static node parse(std::string_view text, std::vector<std::string> names,
                    std::vector<std::size_t>& used) {
    if (text.size() > most_characters)
      throw mistake(most_characters, "it is longer than the limit of 100000 characters");
    parser reader(text);
    node tree = reader.expression();
    if (!reader.in_.next().empty()) throw reader.in_.unexpected("an operator or the end");
    bind(tree, names, names.size(), used);
    return tree;
  }

 private:
  struct infix {
    std::string_view sign;
    int rank;
    arithmetic operation;
  };
  static constexpr std::array<infix, 11> infixes{{{"|", 0, arithmetic::bit_or},
                                                  {"^", 1, arithmetic::bit_xor},
                                                  {"&", 2, arithmetic::bit_and},
                                                  {"<<", 3, arithmetic::shift_left},
                                                  {">>", 3, arithmetic::shift_right},
                                                  {"+", 4, arithmetic::add},
                                                  {"-", 4, arithmetic::subtract},
                                                  {"*", 5, arithmetic::multiply},
                                                  {"/", 5, arithmetic::divide},
                                                  {"//", 5, arithmetic::floor_divide},
                                                  {"%", 5, arithmetic::remainder}}};

  explicit parser(std::string_view text) : in_(text) {}

  /// A comprehension uses its counter before it names it, so this follows the parsing. `names` has
  /// the counters after its first `given`.
  static void bind(node& tree, std::vector<std::string>& names, std::size_t given,
                   std::vector<std::size_t>& used) {
    if (tree.is == kind::name) {
      auto const found = std::find(names.rbegin(), names.rend(), tree.constant.source());
      if (found == names.rend())
        throw mistake(tree.at,
                      "there is no name `" + tree.constant.source().substr(0, 80) + "` here");
      tree.code = names.rend() - found - 1;
      if (tree.code >= given) {
        tree = {kind::counter, tree.at, tree.code - given};
      } else if (std::count(used.begin(), used.end(), tree.code) == 0) {
        used.push_back(tree.code);
      }
    }
    for (std::size_t at = 0; at < tree.parts.size(); ++at) {
      bool const sees_counter = tree.is == kind::comprehension && at != 1;
      if (sees_counter) names.push_back(tree.constant.source());
      bind(tree.parts[at], names, given, used);
      if (sees_counter) names.pop_back();
    }
  }

  static void require_shallow(int depth, std::size_t at) {
    if (depth > most_depth) throw mistake(at, "it nests deeper than the limit of 100");
  }

  static void adopt(node& whole, node part) {
    whole.height = std::max(whole.height, part.height + 1);
    require_shallow(whole.height, whole.at);
    whole.parts.push_back(std::move(part));
  }

  template <class... Parts>
  static node join(node whole, Parts... parts) {
    (adopt(whole, std::move(parts)), ...);
    return whole;
  }

  /// Every recursion of the grammar goes through this.
  node nested(node (parser::*rule)()) {
    require_shallow(++depth_, in_.position());
    node part = (this->*rule)();
    --depth_;
    return part;
  }

  node expression() {
    node first = disjunction();
    node whole{kind::choice, in_.position()};
    if (!in_.accept("if")) return first;
    node condition = disjunction();
    in_.expect("else");
    return join(whole, std::move(first), std::move(condition), nested(&parser::expression));
  }

  node series(kind is, std::string_view word, node (parser::*rule)()) {
    node first = (this->*rule)();
    if (in_.next() != word) return first;
    node whole = join({is, in_.position()}, std::move(first));
    while (in_.accept(word)) adopt(whole, (this->*rule)());
    return whole;
  }

  node disjunction() { return series(kind::disjunction, "or", &parser::conjunction); }
  node conjunction() { return series(kind::conjunction, "and", &parser::negation); }

  node negation() {
    node const whole{kind::negation, in_.position()};
    return in_.accept("not") ? join(whole, nested(&parser::negation)) : comparison();
  }

  std::optional<node> link() {
    std::size_t const code =
        std::find(relations.begin(), relations.end(), in_.next()) - relations.begin();
    if (code == relations.size()) return std::nullopt;
    node const whole{kind::link, in_.position(), code};
    in_.advance();
    if (static_cast<relation>(code) == relation::not_in) in_.expect("in");
    return join(whole, operations(0));
  }

  node comparison() {
    node first = operations(0);
    auto next = link();
    if (!next) return first;
    node whole = join({kind::comparison, next->at}, std::move(first));
    for (; next; next = link()) adopt(whole, std::move(*next));
    return whole;
  }

  [[nodiscard]] node operation_here(arithmetic operation) const {
    return {kind::arithmetic, in_.position(), static_cast<std::size_t>(operation)};
  }

  node operations(int least_rank) {
    node left = signed_power();
    while (true) {
      auto const* const found = std::find_if(infixes.begin(), infixes.end(), [&](infix const& one) {
        return one.sign == in_.next() && one.rank >= least_rank;
      });
      if (found == infixes.end()) return left;
      node const whole = operation_here(found->operation);
      in_.advance();
      left = join(whole, std::move(left), operations(found->rank + 1));
    }
  }

  node signed_power() {
    if (in_.next() == "-" || in_.next() == "+") {
      node const sign{.constant = value(in_.next() == "-" ? -1LL : 1LL)};
      node const whole = operation_here(arithmetic::multiply);
      in_.advance();
      return join(whole, sign, nested(&parser::signed_power));
    }
    node base = atom();
    while (in_.next() == "[") {
      node const whole{kind::index, in_.position()};
      in_.advance();
      base = join(whole, std::move(base), nested(&parser::expression));
      in_.expect("]");
    }
    node const whole = operation_here(arithmetic::power);
    if (!in_.accept("**")) return base;
    return join(whole, std::move(base), nested(&parser::signed_power));
  }

  node atom() {
    std::size_t const at = in_.position();
    if (in_.at_literal()) {
      node literal{.at = at, .constant = in_.literal()};
      in_.advance();
      return literal;
    }
    if (in_.accept("[")) return sequence(at, "]");
    if (in_.accept("(")) return sequence(at, ")");
    std::string const word = name("a value");
    if (!in_.accept("(")) return {.is = kind::name, .at = at, .constant = value(word)};
    std::size_t const code =
        std::find(functions.begin(), functions.end(), word) - functions.begin();
    if (code == functions.size())
      throw mistake(at, "the only functions are range, list, min, max, len, abs and int");
    return rest_of({kind::call, at, code}, ")");
  }

  std::string name(char const* wanted) {
    std::string word(in_.next());
    auto const reserved = {"and", "or", "not", "if", "else", "for", "in"};
    if (!is_name(word) || in_.at_literal() ||
        std::count(reserved.begin(), reserved.end(), word) > 0)
      throw in_.unexpected(wanted);
    in_.advance();
    return word;
  }

  /// A list, a comprehension or, in round brackets without a comma, just its one value.
  node sequence(std::size_t at, std::string const& end) {
    if (in_.accept(end)) return {kind::list, at};
    node first = nested(&parser::expression);
    if (end == ")" && in_.accept(end)) return first;
    if (in_.accept(",")) return rest_of(join({kind::list, at}, std::move(first)), end);
    node whole = join({kind::list, at}, std::move(first));
    if (in_.accept("for")) {
      whole.is = kind::comprehension;
      whole.constant = value(name("a name"));
      in_.expect("in");
      adopt(whole, nested(&parser::disjunction));
      if (in_.accept("if")) adopt(whole, nested(&parser::disjunction));
    }
    in_.expect(end);
    return whole;
  }

  node rest_of(node whole, std::string const& end) {
    while (in_.next() != end) {
      adopt(whole, nested(&parser::expression));
      if (!in_.accept(",")) break;
    }
    in_.expect(end);
    return whole;
  }

  tokens in_;
  int depth_ = 0;
};

}  // namespace tourney::detail::t1
