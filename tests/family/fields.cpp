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

struct learned_table : mixed_table {
  static constexpr general_config<mixed> general[] = {{1, {}}, {0, {}}, {2, {}}};
  static constexpr long long reach[][2] = {{100, 9000}, {0, 0}, {0, 0}};
  static std::array<double, 3> estimates(double size, double /*causal*/, double /*layout*/) {
    return {3, 1, 2 - 2 * terms::above(size, 500)};
  }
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
    CHECK_MENTIONS(cpp_table(kind, plan_winners(kind, {{subject, usual}}), "time", "table"),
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

  TEST_CASE("estimates decide within their reach, and the config that lost least beyond it") {
    auto const width_for = [](family<mixed>::shape size, int banned = 0) {
      auto const objection = [&](tuned_shape<mixed> const& row) {
        return std::string(mixed_table::variants[row.variant].width == banned ? "banned" : "");
      };
      return mixed_table::variants[choose_config<learned_table>(size, objection).variant].width;
    };
    CHECK(width_for({1024}) == 4);  // Its own winner.
    CHECK(width_for({1032}) == 1);
    CHECK(width_for({400}) == 4);
    CHECK(width_for({402}) == 1);  // The rules refuse the least estimate.
    CHECK(width_for({400}, 4) == 1);
    CHECK(width_for({96}) == 2);
    CHECK(width_for({1 << 20}) == 2);
    CHECK(width_for({1024, true}) == 2);
    CHECK(width_for({97}) == 1);
  }

  TEST_CASE("the terms of estimates see remainders and waves") {
    using namespace terms;
    CHECK(waste(tiles(256, 128)) == 0);
    CHECK(waste(tiles(64, 128)) == 1);
    CHECK(waste(tiles(128 * 12, 128) * tiles(64 * 11, 64), 132) == 0);
    CHECK(waste(tiles(133, 1), 132) == doctest::Approx(std::log2(264.0 / 133)).epsilon(0.002));
    for (int size = 1; size < 5000; size += 7) {
      CHECK(std::abs(quick_log2(size) - std::log2(size)) < 0.002);
      CHECK((ragged(size, 8) == 0) == (size % 8 == 0));
    }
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
