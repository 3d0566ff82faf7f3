#include "helpers/scripted_program.hpp"
#include "tourney/records/campaign_records.hpp"

namespace extending {

using namespace tourney::detail;
using namespace testing;

struct campaigns {
  [[nodiscard]] words run(std::string const& out, std::string const& workloads,
                          std::string const& arms, std::string const& repetitions,
                          words const& more = {}) const {
    return with(testing::study({"run", "--workloads", workloads, "--arms", arms, "--repetitions",
                                repetitions, "--out", folder / out}),
                more);
  }

  [[nodiscard]] run_record record(std::string const& out, run_key const& key) const {
    return campaign_records(folder / out).load(key, run_phase::finished).value();
  }

  temporary_folder folder;
};

std::string configs_of(run_record const& record) {
  std::string configs;
  for (auto const& line : record.attempts) configs += line.config;
  return configs;
}

TEST_SUITE("study") {
  TEST_CASE_FIXTURE(campaigns,
                    "an extended campaign searches only what is new, as a whole one would") {
    succeed(run("grown", "toy-256", "lfbo", "1"));
    auto const before = record("grown", {"toy-256", "lfbo", 1});
    auto const all = [&](std::string const& out, words const& more) {
      return run(out, "toy-512,toy-256", "random,lfbo", "2", more);
    };
    CHECK_MENTIONS(refusal(all("grown", {})), "add --extend");
    succeed(run("grown", "toy-256", "random,lfbo", "1", {"--extend"}));
    CHECK_MENTIONS(succeed(all("grown", {"--extend"})),
                   "Added after the campaign began: the arm random.");
    succeed(all("grown", {}));
    succeed(all("grown", {"--extend"}));
    succeed(all("whole", {}));

    CHECK(record("grown", {"toy-256", "lfbo", 1}).readiness_seconds == before.readiness_seconds);
    CHECK(record("grown", {"toy-256", "random", 1}).position == 1);
    for (char const* const id : {"toy-256", "toy-512"}) {
      for (run_key const& key : {run_key{id, "random", 1}, {id, "random", 2}, {id, "lfbo", 2}})
        CHECK(configs_of(record("grown", key)) == configs_of(record("whole", key)));
    }
    auto const plan = read_manifest(folder / "grown");
    CHECK(plan.controls == read_manifest(folder / "whole").controls);
    REQUIRE(plan.extensions.size() == 2);
    CHECK(text_of_growth(plan.extensions[1]) == "the workload toy-512; 1 repetition");
  }

  TEST_CASE_FIXTURE(campaigns, "an extension changes nothing of what was there") {
    succeed(run("out", "toy-256", "random,auto", "2"));
    auto const stored = read_file(folder / "out/study_manifest.json");
    auto const refused = [&](std::string const& arms, std::string const& repetitions,
                             words const& more) {
      return refusal(run("out", "toy-256", arms, repetitions, with({"--extend"}, more)));
    };
    CHECK_MENTIONS(refused("lfbo", "1", {}), "leaves out the arms random, auto; 1 repetition");
    CHECK_MENTIONS(refused("random,auto", "3", {"--attempts", "9"}), "attempts: was 40, is 9");
    CHECK_MENTIONS(refused("random,auto", "3", {"--margin", "2"}), "margin");
    CHECK_MENTIONS(refused("random,lfbo@auto,lfbo", "2", {}), "origin of auto: new");
    CHECK_MENTIONS(refused("auto,random", "2", {}), "arms: was random,auto");
    CHECK(read_file(folder / "out/study_manifest.json") == stored);
    CHECK_MENTIONS(refusal(run("typo", "toy-256", "random", "1", {"--extend"})),
                   "no campaign to extend");
    succeed(run("part", "toy-256", "random", "2", {"--shard", "0/2"}));
    CHECK_MENTIONS(refusal(run("part", "toy-256", "random", "3", {"--extend"})),
                   "Merge the shards");
  }

  TEST_CASE("a new arm may bring a model, and an old one may not change its own") {
    manifest const stored{"", "live", {"a"}, 1, 0, {{"model", "b, d"}}, {}, {}};
    auto const grows_to = [&](std::vector<std::string> arms, std::string const& models) {
      return extended(stored, {"", "live", std::move(arms), 2, 0, {{"model", models}}, {}, {}},
                      "It");
    };
    CHECK(grows_to({"a", "new"}, "b, c, d").controls.at("model") == "b, c, d");
    CHECK_MENTIONS(error_of([&] { grows_to({"a", "new"}, "b, dd"); }), "model: was b, d");
    CHECK_MENTIONS(error_of([&] { grows_to({"a"}, "b, c, d"); }), "model: was b, d");
  }
}

}  // namespace extending
