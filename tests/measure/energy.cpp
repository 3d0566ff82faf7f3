#include "helpers/errors.hpp"
#include "tourney/measure/energy_window.hpp"

namespace {

/// Draws 100 W idle, and 300 W while it has work. Reading its counter takes 3 ms.
struct simulated_board {
  double slice_seconds;
  double period_seconds = 0.1;
  double now = 0.0137;
  double first_start = now;
  long long queued = 0;

  [[nodiscard]] double seconds() const { return now; }
  void enqueue_slice() { ++queued; }

  long long finished_slices() {
    now += 1e-5;
    return std::min(queued, static_cast<long long>((now - first_start) / slice_seconds));
  }

  unsigned long long millijoules() {
    now += 0.003;
    double const step = std::floor(now / period_seconds) * period_seconds;
    double const busy =
        std::clamp(step - first_start, 0.0, static_cast<double>(queued) * slice_seconds);
    return std::llround(1000 * (100 * step + 200 * busy));
  }
};

TEST_SUITE("measure") {
  TEST_CASE("energy is right for work far shorter, and far longer, than the counter's period") {
    for (double const seconds : {0.005, 0.03, 0.1, 0.17, 0.4, 1.3, 4.0}) {
      simulated_board board{seconds};
      INFO(seconds);
      CHECK(tourney::detail::millijoules_per_slice(board, seconds) ==
            doctest::Approx(300'000 * seconds).epsilon(0.02));
    }
  }

  TEST_CASE("a counter that does not move is an error") {
    simulated_board board{0.005, 1000};
    CHECK_MENTIONS(testing::error_of([&] { tourney::detail::millijoules_per_slice(board, 0.005); }),
                   "does not move");
  }
}

}  // namespace
