#include "tourney/ship/signature.hpp"

#include <doctest/doctest.h>

#include "tourney/support/random.hpp"

namespace {

using namespace tourney::detail;

constexpr id_pattern three_sizes("f-{a}x{b}x{c}");

declared_tensor tensor_of(role use, std::vector<long long> sides) {
  return {"t", use, scalar::f32, 0, std::move(sides)};
}

TEST_SUITE("ship") {
  TEST_CASE("an axis is known for what it follows, whatever was tuned") {
    auto const layout = [](extents const& size) {
      auto const [a, b, c] = std::array{size[0], size[1], size[2]};
      return tensor_layout{{tensor_of(role::output, {c, a}),
                            tensor_of(role::input, {b, 8, a * b, (a + 7) / 8 * 8, a})}};
    };
    tourney::random_stream random(2);
    for (int trial = 0; trial < 200; ++trial) {
      extents tuned{};
      for (std::size_t at = 0; at < 3; ++at) tuned[at] = 1LL << random.below(5);
      auto const found = signature_of(three_sizes, layout, {&tuned, 1});
      auto const& axes = found.axes[1];
      CHECK(axes[0].dimension == 1U);
      CHECK(axes[1].constant == 8);
      for (std::size_t const other : {2, 3})
        CHECK_FALSE((axes[other].dimension || axes[other].constant));
      CHECK(found.axes[0][0].dimension == 2U);
      CHECK(found.sources[0].value().axis == 4);
      CHECK_FALSE(found.sources[2]);  // Only an output shows it.
    }
  }

  TEST_CASE(
      "sizes that declare refuses are passed over, and tensors that come and go are refused") {
    auto const even_only = [](extents const& size) {
      if (size[0] % 2 == 1) throw tourney::error("odd");
      return tensor_layout{{tensor_of(role::input, {size[0]})}};
    };
    std::vector<extents> const tuned(1, {4, 4, 4});
    CHECK(signature_of(three_sizes, even_only, tuned).axes[0][0].dimension == 0U);
    auto const fickle = [](extents const& size) {
      return tensor_layout{std::vector(size[1] > 4 ? 2 : 1, tensor_of(role::input, {1}))};
    };
    CHECK_THROWS_WITH(signature_of(three_sizes, fickle, tuned),
                      doctest::Contains("different tensors"));
  }
}

}  // namespace
