#include <set>

#include "helpers/bowl.hpp"
#include "helpers/scripted_program.hpp"
#include "tourney/arms/labelled.hpp"
#include "tourney/arms/random.hpp"
#include "tourney/support/json.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

struct agreeing_neighbours {
  static std::string describe() { return "agreeing"; }
  static retrieval lookup(workload const& /*subject*/) {
    return {
        1, {{"bowl-8", "", 0.9, 0, {{7, 1.5}, {8, 2}}}, {"bowl-16", "", 0.8, 1, {{7, 3}, {9, 4}}}}};
  }
};

TEST_SUITE("study") {
  TEST_CASE("a campaign's seed and a label decide which runs draw alike") {
    testing::temporary_folder const folder;
    auto const campaign = [&](std::string const& out, testing::words const& more) {
      return testing::with(testing::study({"run", "--workloads", "toy-256", "--arms",
                                           "random,random@twin,random:other", "--attempts", "9",
                                           "--margin", "2.5", "--out", folder / out}),
                           more);
    };
    auto const draws = [&](std::string const& out, std::string const& run) {
      std::string configs;
      json const record = json::parse(read_file(folder / out / "runs/toy-256" / (run + ".json")));
      for (auto const& line : record["attempts"]) configs += line["config"].dump();
      return configs;
    };
    testing::succeed(campaign("usual", {}));
    testing::succeed(campaign("next", {"--seed", "1001"}));
    CHECK(draws("usual", "1-random") == draws("usual", "1-twin"));
    CHECK(draws("usual", "1-random") != draws("usual", "1-other"));
    CHECK(draws("usual", "1-random") != draws("next", "1-random"));
    CHECK(draws("usual", "2-random") == draws("next", "1-random"));
    CHECK_MENTIONS(read_file(folder / "usual/analysis/equivalence.csv"), ",twin,random,2.5,");
    CHECK_MENTIONS(testing::refusal(campaign("usual", {"--seed", "7"})),
                   "first seed: was 1000, is 7");
    CHECK(erase_arm<renamed<"twin", random_search>>().salt == 0);
  }

  TEST_CASE("a placebo keeps all of a retrieval but its configs") {
    std::set<config> firsts;
    for (int rows = 1; rows <= 50; ++rows) {
      auto const subject = testing::bowl(rows).workload;
      auto const found = placebo<agreeing_neighbours>().lookup(subject);
      auto const& one = found.neighbours.at(0).hints;
      auto const& two = found.neighbours.at(1).hints;
      CHECK(found.tier == 1);
      CHECK(two.at(1).us == 4);
      CHECK(one[0].id == two[0].id);
      CHECK(std::set{one[0].id, one[1].id, two[1].id}.size() == 3);
      CHECK(placebo<agreeing_neighbours>().lookup(subject).neighbours[0].hints[0].id == one[0].id);
      firsts.insert(one[0].id);
    }
    CHECK(firsts.size() > 40);
  }
}

}  // namespace
