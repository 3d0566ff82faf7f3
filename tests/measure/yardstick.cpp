#include "tourney/measure/yardstick.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <memory>

#include "tourney/support/random.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;
using values = std::vector<double>;

/// The GPU's loops, on the host, with both bounds at 0.001.
bool passes(values const& got, values const& want) {
  constexpr double bound = 1e-3;
  auto const seen = std::make_unique<magnitudes_seen>();
  for (double const value : want) {
    if (!std::isfinite(value)) continue;
    int const octave = value == 0 ? 0 : std::ilogb(value) + magnitudes_seen::bias;
    ++seen->count[octave];
    seen->squares[octave] += std::pow(std::ldexp(value, magnitudes_seen::bias - octave), 2);
  }
  auto const stick = yardstick_for(*seen, 0);
  double errors = 0;
  double sizes = 0;
  for (std::size_t at = 0; at < want.size(); ++at) {
    auto const one = error_of_value(got[at], want[at], stick, bound, [&](double size) {
      return most_nearby_reach(size, stick.mask, want.data(), at, want.size());
    });
    if (one.scaled > bound) return false;
    errors += one.miss * one.miss;
    sizes += one.expected * one.expected;
  }
  return errors <= bound * bound * sizes;
}

values centred_draws(random_stream& random, double scale) {
  values all(2048);
  for (double& value : all) value = scale * (random.uniform() + random.uniform() - 1);
  return all;
}

TEST_SUITE("measure") {
  TEST_CASE("no mask or outlier sets the scale for the rest, at any scale and any share") {
    random_stream random(5);
    for (double const scale : {1e-200, 1e-7, 1.0, 1e150}) {
      for (auto const& [mask, share] : {std::pair{-1e30, 0.0},
                                        {-1e30, 0.5},
                                        {-1e30, 0.995},
                                        {-1e4, 0.9},
                                        {1e3, 0.01},
                                        {-HUGE_VAL, 0.5}}) {
        values want = centred_draws(random, scale);
        values flipped = want;
        values rounded = want;
        for (std::size_t at = 0; at < want.size(); ++at) {
          flipped[at] = -want[at];
          rounded[at] += 1e-4 * scale * (random.uniform() - 0.5);
          if (at == 7 || random.uniform() < share)
            want[at] = flipped[at] = rounded[at] = mask * scale;
        }
        INFO(scale, " ", mask, " ", share);
        CHECK(passes(rounded, want));
        CHECK_FALSE(passes(flipped, want));
        rounded[7] = std::isinf(mask) ? -1e300 : rounded[7] * 1.01;
        CHECK_FALSE(passes(rounded, want));
      }
    }
  }

  TEST_CASE("sums that cancel pass, among values that are alike and in a row that is larger") {
    random_stream random(6);
    values alike(2048, 1000);
    alike[3] = alike[900] = 1e-4;
    values got = alike;
    got[3] += 0.01;
    CHECK(passes(got, alike));

    values rows = centred_draws(random, 1);
    for (std::size_t at = 64; at < 128; ++at) rows[at] *= 1e6;
    rows[70] = 0.1;
    got = rows;
    got[70] += 5;
    CHECK(passes(got, rows));
    got[200] += 5;
    CHECK_FALSE(passes(got, rows));
  }

  TEST_CASE("a NaN never passes, and integers differ by their true distance") {
    CHECK_FALSE(passes({1, NAN}, {1, 2}));
    CHECK_FALSE(passes({1, HUGE_VAL}, {1, 2}));
    CHECK(distance_between(16777216, 16777217) == 1);
    CHECK(distance_between(UINT64_MAX, UINT64_MAX - 1) == 1);
    CHECK(distance_between(INT64_MIN, INT64_MAX) == UINT64_MAX);
    CHECK(distance_between<std::int8_t>(-128, 127) == 255);
  }
}

}  // namespace
