#include "helpers/errors.hpp"
#include "tourney/family/choice.hpp"
#include "tourney/study/study.hpp"
#include "tourney/support/random.hpp"
#include "tourney/tune/header_text.hpp"

struct mixed;
enum class mixed_layout : unsigned char { rows, columns };

template <>
struct tourney::family<mixed> {
  static constexpr tourney::about about{.id = "mixed-{size}[c{causal}][l{layout}]"};
  static constexpr tourney::tolerance tolerance{};
  struct shape {
    long long size;
    bool causal = false;
    mixed_layout layout = mixed_layout::rows;
  };
  struct variant {
    int width = 1;
  };
  struct options {
    float epsilon = 1e-7F;
  };
  static constexpr tourney::space space{
      knob<&variant::width, 1, 2, 4>{""}, knob<&options::epsilon, 1e-7F, 0.1F>{""},
      rule{"width divides size", [](shape s, variant v) { return s.size % v.width == 0; }}};
};

namespace {

using namespace tourney;
using namespace tourney::detail;

struct mixed_table {
  using tag = mixed;
  static constexpr family<mixed>::variant variants[] = {{4}, {2}, {1}};
  static constexpr std::size_t default_variant = 2;
  static constexpr tuned_shape<mixed> shapes[] = {{{1024}, 0, {0.1F}}, {{4096, true}, 1, {0.1F}}};
};

TEST_SUITE("family") {
  TEST_CASE("a shape holds 64-bit sizes, booleans and enums, and a knob keeps a float's value") {
    auto const kind = erase_family<mixed>();
    auto const subject = kind.describe("mixed-5000000000c1l1");
    CHECK(subject.shape ==
          std::vector<dimension>{{"size", 5'000'000'000}, {"causal", 1}, {"layout", 1}});
    CHECK(parse_shape<mixed>(subject.id).layout == mixed_layout::columns);
    CHECK(kind.describe("mixed-8c0l0").id == "mixed-8");
    for (char const* bad : {"mixed-8c2", "mixed-8c", "mixed-8l256", "mixed-9223372036854775808"}) {
      CHECK_MENTIONS(testing::error_of([&] { kind.describe(bad); }), "is not a workload");
    }

    config const usual = *subject.space.default_config();
    CHECK(subject.space.value(usual, 1).number == 1e-7);
    CHECK_MENTIONS(cpp_table(kind, {{subject, usual}}, "time", true),
                   "{::tourney::shape_from<tag>({5000000000, 1, 1}), 0, {.epsilon = 1e-07}}");
  }

  TEST_CASE("dispatch takes the nearest winner that can run, and then the default") {
    auto const width_for = [](family<mixed>::shape size, int widest = 4) {
      auto const objection = [&](tuned_shape<mixed> const& row) {
        return std::string(mixed_table::variants[row.variant].width > widest ? "too wide" : "");
      };
      return mixed_table::variants[choose_config<mixed_table>(size, objection).variant].width;
    };
    CHECK(width_for({8000}) == 4);
    CHECK(width_for({1000, true}) == 2);
    CHECK(width_for({1024}, 2) == 2);
    CHECK(width_for({1001}) == 1);
    CHECK_MENTIONS(testing::error_of([&] { width_for({1024}, 0); }), "too wide");
    CHECK(is_empty_shape<mixed>({0}));
    CHECK_FALSE(is_empty_shape<mixed>({8, false}));
    CHECK_FALSE(is_empty_shape<mixed>({-1}));
  }

  TEST_CASE("ceil_div overflows on nothing whose result fits") {
    static_assert(ceil_div(2147481601, 2048) == 1048576 && ceil_div(4294967295U, 4) == 1 << 30);
    static_assert(ceil_div(SIZE_MAX, 2) == std::size_t{1} << 63 && ceil_div(-3, 2) == -1);
    random_stream random(2);
    for (int draw = 0; draw < 1000; ++draw) {
      int const above = static_cast<int>(random.bits() >> 33);
      int const below = 1 + static_cast<int>(random.bits() >> (34 + random.below(30)));
      CHECK(ceil_div(above, below) == (0LL + above + below - 1) / below);
    }
  }
}

}  // namespace
