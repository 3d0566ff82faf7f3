#include <doctest/doctest.h>

#include "helpers/scripted_device.hpp"
#include "studies/examples/own_statistic.hpp"
#include "tourney/arms/random.hpp"

namespace {

using namespace tourney;
using testing::scripted_gpu;

template <class Study>
void check_definition() {
  auto const defined = detail::define_study<Study>();
  CHECK(defined.limits.attempts == 7);
  CHECK(defined.statistics.at(0).test.name == "sign");
  CHECK(defined.make_device);
}

TEST_SUITE("study") {
  TEST_CASE("a study's optional arguments come in any order") {
    using shapes = workloads<on<toy, "8">>;
    using one = arms<random_search>;
    constexpr budget seven{.attempts = 7};
    check_definition<study<shapes, one, seven, repetitions{2}, scripted_gpu, paired<sign_test>>>();
    check_definition<study<shapes, one, repetitions{2}, seven, sign_test, scripted_gpu>>();
    check_definition<study<shapes, one, policies<sign_test, scripted_gpu>{}, seven>>();
    check_definition<study<shapes, one, seven, paired<sign_test>{}, scripted_gpu>>();
  }
}

}  // namespace
