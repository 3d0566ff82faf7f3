#include <set>

#include "helpers/bowl.hpp"
#include "helpers/scripted_program.hpp"
#include "tourney/arms/labelled.hpp"
#include "tourney/arms/random.hpp"
#include "tourney/records/campaign_records.hpp"
#include "tourney/records/landscape_file.hpp"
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

  TEST_CASE("each arm's use of past results is set on the command line") {
    testing::temporary_folder const folder;
    auto recorded = testing::bowl();
    for (std::string const gpu : {"A100", "L4", "T4", "H100"}) {
      recorded.workload.gpu = "NVIDIA " + gpu;
      for (auto& result : recorded.results) result.us *= 2;
      write_landscape(folder / (gpu + ".t4.json"), recorded);
    }
    auto const replay = [&](std::string const& arms) {
      return testing::words{testing::program("tourney"),
                            "replay",
                            folder / "H100.t4.json",
                            "--arms",
                            arms,
                            "--attempts",
                            "30",
                            "--repetitions",
                            "1",
                            "--out",
                            folder / "out/of",
                            "--prior",
                            folder / "A100.t4.json",
                            folder / "L4.t4.json",
                            folder / "T4.t4.json"};
    };
    for (auto const& [arms, cause] : {std::pair{"random+placebo", "would change nothing"},
                                      {"random+no_corpus", "would change nothing"},
                                      {"auto+neighbours=0", "from 1 to 64"},
                                      {"auto+neighbours=2x", "from 1 to 64"},
                                      {"auto+plaecbo", "has no setting"},
                                      {"auto+no_corpus+placebo", "leaves nothing"},
                                      {"hints_only+no_corpus", "needs a corpus"}}) {
      CHECK_MENTIONS(testing::refusal(replay(arms)), cause);
    }
    auto without_prior = replay("auto,auto+no_corpus");
    without_prior.erase(without_prior.end() - 4, without_prior.end());
    CHECK_MENTIONS(testing::refusal(without_prior), "there is no --corpus or --prior");
    testing::succeed(
        replay("auto,auto+no_corpus,auto+neighbours=2,hints_only,hints_only+neighbours=1@one,"
               "hints_only+placebo"));
    campaign_records stored(folder / "out/of");
    auto const run_of = [&](char const* arm) {
      return stored.load({"bowl-1024", arm, 1}, run_phase::finished).value();
    };
    for (auto const& [arm, neighbours] : {std::pair{"auto", 3U},
                                          {"auto+no_corpus", 0},
                                          {"auto+neighbours=2", 2},
                                          {"hints_only", 3},
                                          {"one", 1},
                                          {"hints_only+placebo", 3}})
      CHECK(run_of(arm).notes.neighbours.size() == neighbours);
    auto const real = run_of("hints_only");
    auto const sham = run_of("hints_only+placebo");
    REQUIRE(real.attempts.size() == 26);
    CHECK(real.attempts[10].config == sham.attempts[10].config);
    CHECK(real.attempts[11].us == real.optimum_us);
    CHECK(sham.attempts[11].us > real.optimum_us);
    CHECK(stored.plan().controls.at("origin of one") == "hints_only+neighbours=1");
    CHECK_MENTIONS(read_file(folder / "out/of/analysis/retrieval.csv"), "\nauto,auto+no_corpus,");
    CHECK_MENTIONS(read_file(folder / "out/of/analysis/report.html"), "that it retrieves is 1.");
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
