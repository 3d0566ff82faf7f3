// studies/examples/own_tool.cpp, as its user would run it.

#include "helpers/bowl.hpp"
#include "helpers/scripted_program.hpp"
#include "helpers/stored_campaign.hpp"
#include "tourney/records/landscape_file.hpp"

#include <fmt/format.h>

namespace {

using namespace tourney;
using namespace tourney::detail;
using namespace testing;

struct own_tool {
  own_tool() {
    for (int const rows : {16, 256, 512, 1024}) {
      write_landscape(landscapes / fmt::format("{}.json", rows), bowl(rows));
    }
  }

  [[nodiscard]] words tool(words const& more) const {
    return with({"env", "XDG_CONFIG_HOME=" + folder.path().string(), program("own_tool")}, more);
  }

  temporary_folder folder;
  fs::path landscapes = folder / "landscapes";
  fs::path out = folder / "out";
};

TEST_SUITE("cli") {
  TEST_CASE_FIXTURE(own_tool,
                    "a user's embedder, retriever and settings reach the runs and the manifest") {
    succeed(tool({"corpus", "build", folder / "corpus", landscapes}));
    words const replay = tool({"replay", landscapes, "--arms", "hill_climber,close_auto,eager_lfbo",
                               "--attempts", "20", "--repetitions", "1", "--out", out});
    CHECK_MENTIONS(refusal(replay), "--corpus");
    succeed(with(replay, {"--corpus", folder / "corpus"}));

    auto const results = load_campaign(out);
    CHECK(results.controls.at("corpus embedder of close_auto") == "knob-names-1");
    CHECK_MENTIONS(results.controls.at("retriever of close_auto"), "within 2");
    CHECK(results.controls.at("lfbo initial configs of eager_lfbo") == "5");
    CHECK_FALSE(results.controls.contains("arm code of eager_lfbo"));
    REQUIRE(results.runs.size() == 12);
    for (auto const& record : results.runs) {
      CHECK(record.attempts.size() == 20);
      if (record.arm == "eager_lfbo") CHECK(record.attempts[5].stage == "lfbo");
      if (record.arm != "close_auto") continue;
      CHECK(record.notes.neighbours.size() == (record.workload == "bowl-16" ? 0 : 2));
      CHECK((record.attempts[0].us == 10) == (record.workload != "bowl-16"));
    }
    CHECK_MENTIONS(refusal({program("tourney"), "corpus", "query", folder / "corpus", "bowl-16"}),
                   "knob-names-1");
  }

  TEST_CASE_FIXTURE(own_tool, "a user's surrogate and provider choose the configs") {
    publish(folder / "my_model", R"(#!/bin/sh
grep -q 'Name: bowl-16' && echo '{"configs":[{"a":32,"b":32,"c":32}]}')");
    fs::permissions(folder / "my_model", fs::perms::owner_all);
    succeed({"env", "PATH=" + folder.path().string() + ":/usr/bin:/bin", program("own_tool"),
             "replay", landscapes / "16.json", "--arms", "sharing_lfbo,piped_llm", "--repetitions",
             "3", "--out", out});
    auto const results = load_campaign(out);
    CHECK(results.controls.at("lfbo surrogate of sharing_lfbo") == "shared values");
    REQUIRE(results.runs.size() == 6);
    for (auto const& record : results.runs) {
      CHECK(record.selected_us == 10);
      CHECK(record.notes.model == (record.arm == "piped_llm" ? "my_model" : ""));
    }
  }

  TEST_CASE_FIXTURE(own_tool, "a campaign keeps its statistics, whichever program analyses it") {
    words const replay{"replay", landscapes, "--arms", "random,lfbo", "--out", out};
    succeed(tool(replay));
    CHECK(load_campaign(out).controls.at("statistical test") == "sign");
    CHECK_MENTIONS(read_file(out / "analysis/aggregate_statistics.csv"), ",sign_p,");
    CHECK_MENTIONS(read_file(out / "analysis/report.html"), "p is from sign,");

    words const analyze{"analyze", out, "--out", folder / "again"};
    succeed(tool(analyze));
    CHECK(read_file(folder / "again/aggregate_statistics.csv") ==
          read_file(out / "analysis/aggregate_statistics.csv"));
    CHECK_MENTIONS(refusal(with({program("tourney")}, replay)), "statistical test: gone");
    CHECK_MENTIONS(refusal(with({program("tourney")}, analyze)), "has no test \"sign\"");
    succeed(with({program("tourney")}, with(analyze, {"--test", "wilcoxon"})));
    CHECK_MENTIONS(read_file(folder / "again/aggregate_statistics.csv"), ",wilcoxon_p,");
  }

  TEST_CASE_FIXTURE(own_tool, "a shipped arm is tied to the code of a user's embedder") {
    succeed(tool({"corpus", "build", folder / "corpus", landscapes}));
    succeed(tool({"replay", landscapes, "--arms", "lfbo,rag_seeded_lfbo", "--attempts", "2",
                  "--repetitions", "1", "--corpus", folder / "corpus", "--out", out}));
    auto const stored = load_campaign(out).controls;
    CHECK(stored.contains("arm code of rag_seeded_lfbo"));
    CHECK_FALSE(stored.contains("arm code of lfbo"));
  }

  TEST_CASE_FIXTURE(own_tool,
                    "an arm that was edited and rebuilt is refused; shipped ones resume") {
    auto const replay = [&](char const* build, char const* arm) {
      return words{
          program(build), "replay", landscapes / "16.json", "--arms", arm, "--attempts", "3",
          "--out",        out / arm};
    };
    succeed(replay("own_arm", "in_order"));
    CHECK_MENTIONS(refusal(replay("own_arm_edited", "in_order")), "arm code of in_order: was");
    succeed(replay("own_arm", "in_order"));
    succeed(replay("own_arm", "random"));
    succeed(replay("own_arm_edited", "random"));
  }

  TEST_CASE_FIXTURE(own_tool, "a rebuilt program adds an arm, unless an old one must run again") {
    auto const replay = [&](char const* build, char const* arms, words const& more) {
      return with({program(build), "replay", landscapes / "16.json", "--arms", arms, "--attempts",
                   "3", "--out", out},
                  more);
    };
    auto const extend = [&](char const* arms, words const& more = {}) {
      return refusal(replay("own_arm_edited", arms, with({"--extend"}, more)));
    };
    char const* const both = "in_order,in_order@later";
    char const* const changed = "arm code of in_order: was";
    succeed(replay("own_arm", "in_order", {}));
    auto const before = read_manifest(out).controls.at("arm code of in_order");
    CHECK_MENTIONS(extend("in_order"), changed);
    CHECK_MENTIONS(extend(both, {"--repetitions", "9"}), changed);
    CHECK_MENTIONS(extend(both, {"--retry-failed"}), changed);

    auto const grows = replay("own_arm_edited", both, {"--extend"});
    succeed(grows);
    auto const after = read_manifest(out).controls;
    CHECK(after.at("arm code of in_order") == before);
    CHECK(after.at("arm code of later") != before);
    CHECK(fs::remove(out / "runs/bowl-16/1-later.json"));
    succeed(grows);
    CHECK(fs::remove(out / "runs/bowl-16/1-in_order.json"));
    CHECK_MENTIONS(extend(both), changed);
  }

  TEST_CASE_FIXTURE(own_tool, "tourney writes the prompts of a replay") {
    CHECK_MENTIONS(succeed({program("tourney"), "prompts", "--replay", landscapes, "--arms", "llm",
                            "--workloads", "bowl-16", "--out", out}),
                   "5 prompts");
  }
}

}  // namespace
