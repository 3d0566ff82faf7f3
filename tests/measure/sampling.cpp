#include "tourney/measure/sampling.hpp"

#include <functional>
#include <limits>

#include "helpers/errors.hpp"
#include "tourney/measure/spans.hpp"
#include "tourney/support/random.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

constexpr double no_best = std::numeric_limits<double>::infinity();

/// A device that can only time: `script(slot, n)` gives its nth sample.
class fake_timer final : public device {
 public:
  explicit fake_timer(std::function<double(slot, int)> script) : script_(std::move(script)) {}

  std::vector<double> time(std::span<slot const> turns) override {
    std::vector<double> samples;
    for (slot const at : turns) samples.push_back(script_(at, taken_++));
    return samples;
  }

  device_info info() override { return {}; }
  opened_workload open(std::string const& /*id*/, input_set const& /*kind*/) override { return {}; }
  void install(std::string const& /*module*/, std::string const& /*code*/) override {}
  slot load(std::span<level const> /*levels*/, variant_address const& /*variant*/) override {
    return 0;
  }
  slot load_peer() override { return 0; }
  bool shares_state(slot /*at*/) override { return false; }
  void check_order(slot /*at*/) override {}
  bool is_shared(bool /*thorough*/) override { return false; }
  void unload() override {}
  accuracy check(slot /*at*/, int /*poison*/) override { return {}; }
  std::vector<sabotage> prove_check(slot /*at*/) override { return {}; }
  std::vector<host_tensor> dump(slot /*at*/) override { return {}; }

 private:
  std::function<double(slot, int)> script_;
  int taken_ = 0;
};

measurement sample(std::function<double(int)> const& script, double best_us = no_best) {
  fake_timer timer([&](device::slot /*at*/, int nth) { return script(nth); });
  return sample_alone(timer, 0, best_us);
}

TEST_SUITE("measure") {
  TEST_CASE("sampling stops when it is stable, clearly slower, long enough, or at its limit") {
    random_stream draws(3);
    CHECK(sample([](int) { return 10.0; }).samples == 9);
    CHECK(sample([&](int) { return 100 + 50 * draws.uniform(); }, 10).samples == 3);
    CHECK(sample([&](int) { return 2000 + 500 * draws.uniform(); }).samples == 3);
    auto const unsteady = sample([&](int) { return 10 + 10 * draws.uniform(); });
    CHECK(unsteady.samples == 39);
    CHECK(unsteady.spread > 0.1);
  }

  TEST_CASE("a brief drop of the clock, or one lucky sample, does not move the result") {
    CHECK(sample([](int nth) { return nth < 3 ? 17.0 : 10.0; }, 10).us == 10);
    CHECK(sample([](int nth) { return nth == 1 ? 5.0 : 10.0; }).us == 10);
  }

  TEST_CASE("interleaving cancels drift, and still tells a real difference") {
    fake_timer drifting(
        [](device::slot at, int nth) { return (at == 2 ? 9.8 : 10.0) * (1 + 0.002 * nth); });
    auto const results = sample_interleaved(drifting, std::vector<device::slot>{0, 1, 2});
    CHECK(results[0].samples == 30);
    CHECK(results[0].us == doctest::Approx(results[1].us).epsilon(0.004));
    CHECK(results[2].us < 0.99 * std::min(results[0].us, results[1].us));
  }

  TEST_CASE("a span runs from a launch's first activity to its last, without the engine's work") {
    constexpr auto flush = activity::kind::flush;
    constexpr auto other = activity::kind::other;
    std::vector<activity> const seen{{1, 500},
                                     {1000, 9000, flush},
                                     {14000, 15000},
                                     {10000, 12000},
                                     {16000, 17000, other},
                                     {17100, 17200},
                                     {18000, 25000, flush},
                                     {26000, 33000},
                                     {27000, 28000},
                                     {34000, 35000, other}};
    CHECK(sample_spans(seen, 2) == std::vector{5.0, 7.0});
    CHECK_MENTIONS(testing::error_of([&] { sample_spans(seen, 3); }), "2 of 3 launches");
    CHECK_MENTIONS(testing::error_of([] { sample_spans({}, 1); }), "CUPTI");
    CHECK_MENTIONS(testing::error_of([&] { sample_spans(seen, 2, 1); }), "dropped 1 records");

    auto const with = [&](activity more) {
      auto all = seen;
      all.push_back(more);
      double span = 0;
      auto const refusal = testing::error_of([&] { span = sample_spans(all, 2)[1]; });
      return span == 7.5 ? "in full" : refusal;
    };
    CHECK_MENTIONS(with({0, 0}), "without its times");
    CHECK(with({27000, 33500, activity::kind::work, 2}) == "in full");
    CHECK_MENTIONS(with({27000, 327000, activity::kind::work, 2}), "second stream");
    CHECK_MENTIONS(with({19000, 20000, activity::kind::work, 2}), "second stream");
  }
}

}  // namespace
