#include "helpers/errors.hpp"
#include "tourney/t1/expression.hpp"

namespace {

using testing::error_of;

std::string result_of(std::string const& text) {
  using tourney::detail::t1::value;
  std::vector const scope{value(7LL), value(std::string("row"))};
  value const result = tourney::detail::t1::expression(text, "here", {"n", "order"})(scope);
  if (result.is() != value::kind::list) return result.source();
  std::string items;
  for (auto const& one : result.items()) items += one.source() + ' ';
  return '[' + items + ']';
}

std::string repeated(std::string const& part, int count) {
  std::string text;
  while (count-- > 0) text += part;
  return text;
}

TEST_SUITE("t1") {
  TEST_CASE("expressions have the values that Python gives them") {
    for (auto const& row : std::vector<std::pair<std::string, std::string>>{
             {"1 + 2 * 3 - 4", "3"},
             {"-7 // 2", "-4"},
             {"7 // -2", "-4"},
             {"-7 % 3", "2"},
             {"7 % -3", "-2"},
             {"6 / 3", "2.0"},
             {"32 % (64 / 16) == 0", "true"},
             {"-7.5 // 2", "-4.0"},
             {"-7.5 % 2", "0.5"},
             {"2 ** 3 ** 2", "512"},
             {"-2 ** 2", "-4"},
             {"2 ** -1", "0.5"},
             {"1e3 + .5", "1000.5"},
             {"1 << 4 | n & 3", "19"},
             {"9007199254740993 == 9007199254740992.0", "false"},
             {"1 < n <= 7 != 8", "true"},
             {"3 > 2 > 2", "false"},
             {"not n == 7 or n and 5", "5"},
             {"0 and 1 / 0", "0"},
             {"1 if n < 3 else 2 if n < 9 else 1 / 0", "2"},
             {"True + True", "2"},
             {"order == 'row' and n not in (1, 2)", "true"},
             {"[1, 2,] + list(range(32, 96+1, 32))", "[1 2 32 64 96 ]"},
             {"[2**i for i in range(4) if i != 1]", "[1 4 8 ]"},
             {"[max([n * j for j in range(n)]) for n in range(3, 0, -1)]", "[6 2 0 ]"},
             {"[4, 5, 6][-1] + min(n, 3) + len([]) + abs(-1) + int(2.9)", "12"}}) {
      INFO(row.first);
      CHECK(result_of(row.first) == row.second);
    }
  }

  TEST_CASE("all else is refused with its position") {
    for (auto const& row : std::vector<std::pair<std::string, std::string>>{
             {"__import__('os').system('true')", "position 1: the only functions are"},
             {"n.real", "position 2: expected an operator or the end, and found `.`"},
             {"1 + m", "position 5: there is no name `m`"},
             {"lambda: 1", "position 7: expected an operator"},
             {"n = 1", "position 3"},
             {"(1 + 2", "position 7: expected `)`, and found the end"},
             {"", "position 1: expected a value"},
             {"010", "cannot start with 0"},
             {"0x10", "a decimal number"},
             {"'a\\nb'", "position 3: a string is"},
             {"[i for i in [i]]", "position 14: there is no name `i`"},
             {"1 + n // (n - 7)", "position 7: division by zero"},
             {"9 ** 9 ** 9", "does not fit in 64 bits"},
             {"1e308 * 10", "not a finite number"},
             {"[0] * 10", "needs a number, and got a list"},
             {"[1][1]", "has no item 1"},
             {"range(10 ** 18)", "limit of 10000 steps"},
             {"[[0 for i in range(99)] for j in range(99)]", "limit of 10000 steps"},
             {repeated("(", 5000), "nests deeper"},
             {repeated("-", 5000) + "1", "nests deeper"},
             {repeated("not ", 5000) + "1", "nests deeper"},
             {repeated("1+", 5000) + "1", "nests deeper"},
             {repeated("1 if 1 else ", 5000) + "1", "nests deeper"},
             {repeated(" ", 100'001), "longer than the limit"}}) {
      CHECK_MENTIONS(error_of([&] { result_of(row.first); }), row.second);
    }
  }
}

}  // namespace
