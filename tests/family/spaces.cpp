#include "helpers/errors.hpp"
#include "helpers/toy_family.hpp"
#include "tourney/study/study.hpp"
#include "tourney/support/random.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

workload toy_on(std::string const& id) { return describe_workload<toy>(id); }

TEST_SUITE("family") {
  TEST_CASE("ids follow their pattern both ways") {
    constexpr id_pattern pattern("gemm-g{groups}m{rows}[k{k}][n{n}]");
    constexpr extents defaults{0, 0, 256, 128};
    CHECK(pattern.format({2, 512, 256, 64}, defaults) == "gemm-g2m512n64");
    random_stream draws(1);
    for (int trial = 0; trial < 1000; ++trial) {
      extents values = defaults;
      for (std::size_t at = 0; at < 4; ++at) {
        if (at < 2 || draws.below(2) == 0)
          values[at] = 1 + static_cast<int>(draws.below(2'147'483'647));
      }
      CHECK(pattern.parse(pattern.format(values, defaults).substr(5), defaults) == values);
    }
    for (char const* bad :
         {"", "g2", "g2m", "g0m1", "g-1m1", "g2m1x", "g2m2147483648", "g2m1n3k4"}) {
      CHECK_FALSE(pattern.parse(bad, defaults));
    }
    for (char const* bad : {"", "gemm", "-{a}", "gemm-", "gemm-{a}{b}", "gemm-{a", "gemm-[k{k}"}) {
      CHECK_FALSE(id_pattern(bad).well_formed());
    }
  }

  TEST_CASE("a typed space becomes the table of the configs that its rules admit") {
    static_assert(variants_of<toy>.count == 11);
    auto const subject = toy_on("toy-16f1");
    CHECK(subject.id == "toy-16");
    CHECK(subject.shape == std::vector<dimension>{{"size", 16}, {"faults", 1}});
    CHECK(subject.rules.size() == 3);
    auto const& space = subject.space;
    CHECK(space.size() == 8 + 2 * (8 + 4 + 2 + 1));
    CHECK(space.describe(*space.default_config()) == "tile=4 padded=false unroll=1 fault=none");
    for (config id = 0; id < space.size(); ++id) {
      auto const chosen = setting_at<toy>(space.levels(id));
      CHECK(chosen.tile == space.value(id, 0).number);
      CHECK(chosen.unroll == space.value(id, 2).number);
      CHECK(space.find(space.levels(id)) == id);
    }
    CHECK_FALSE(space.find(std::vector<level>{0, 1, 0, 0}));
  }

  TEST_CASE("where a shape refuses the default, the nearest config stands in") {
    auto const space = toy_on("toy-3").space;
    CHECK(space.describe(*space.default_config()) == "tile=2 padded=false unroll=1 fault=none");
  }

  TEST_CASE("a malformed or impossible shape is refused with the reason") {
    CHECK_MENTIONS(testing::error_of([] { toy_on("toy-3x3"); }), "write toy-{size}[f{faults}]");
    CHECK_MENTIONS(testing::error_of([] { toy_on("toy"); }), "is not a workload");
    CHECK_MENTIONS(testing::error_of([] { toy_on("toy-9f9"); }), "faults are as the shape asks");
  }
}

}  // namespace
