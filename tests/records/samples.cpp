// Files that a release wrote. Every later version must open them, so they are never made again.

#include "helpers/bowl.hpp"
#include "helpers/scripted_program.hpp"
#include "helpers/stored_campaign.hpp"
#include "tourney/arms/llm/spending.hpp"
#include "tourney/measure/sweep.hpp"
#include "tourney/measure/variant_sources.hpp"
#include "tourney/records/range_record.hpp"
#include "tourney/records/tuning_store.hpp"
#include "tourney/retrieval/known_keys.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;
using namespace testing;

fs::path sample(char const* name) { return fs::path(TOURNEY_SOURCE_DIR) / "tests/samples" / name; }

TEST_SUITE("records") {
  TEST_CASE("a stored shard of a campaign opens, and merges with one made today") {
    auto const stored = load_campaign(sample("campaign"));
    REQUIRE(stored.runs.size() == 2);
    CHECK(stored.runs[1].arm == "lfbo");
    CHECK(stored.runs[1].attempts.size() == 7);
    CHECK(stored.runs[1].selected_us == doctest::Approx(10.0 / 3));
    CHECK_MENTIONS(succeed({program("tourney"), "status", sample("campaign")}), "shards: 1/2");

    temporary_folder const folder;
    succeed({program("tourney"), "replay", sample("landscape.t4.json"), "--arms", "random,lfbo",
             "--attempts", "8", "--repetitions", "2", "--shard", "1/2", "--out", folder / "rest"});
    succeed({program("tourney"), "merge", sample("campaign"), folder / "rest", "--out",
             folder / "all"});
    CHECK(load_campaign(folder / "all").runs.size() == 4);
  }

  TEST_CASE("a stored, unfinished replay resumes, and one made today has the same bytes") {
    temporary_folder const folder;
    fs::copy(sample("campaign"), folder / "resumed", fs::copy_options::recursive);
    for (char const* out : {"resumed", "fresh"}) {
      succeed({program("tourney"), "replay", sample("landscape.t4.json"), "--arms", "random,lfbo",
               "--attempts", "8", "--repetitions", "2", "--out", folder / out});
    }
    CHECK(load_campaign(folder / "resumed").runs.size() == 4);
    for (char const* file : {"study_manifest.json", "runs/bowl-1024/1-lfbo.json"}) {
      CHECK(read_file(folder / "fresh" / file) == read_file(sample("campaign") / file));
    }
  }

  TEST_CASE("a stored journal of a sweep resumes") {
    temporary_folder const folder;
    fs::copy(sample("sweep"), folder.path());
    landscape const recorded = bowl();
    station where = replay_station(recorded);
    where.timing = "a policy";
    where.toolkit = "a toolkit";
    auto const swept = sweep(where, recorded.workload, folder.path());
    auto const is_stored = [](measurement const& result) { return result.us == 777; };
    CHECK(std::count_if(swept.results.begin(), swept.results.end(), is_stored) == 3);
  }

  TEST_CASE("a stored tuning opens, and survives a round trip") {
    auto const shelf = read_shelf(sample("tuned"));
    REQUIRE(shelf.size() == 1);
    CHECK(shelf[0].leaders[0] == R"({"tile":32,"padded":true,"block_rows":32})");
    CHECK(shelf[0].workload.gpu == "NVIDIA H100 80GB HBM3");
    CHECK(shelf[0].finals.at(0).us == shelf[0].value);

    temporary_folder const folder;
    write_tuning(folder.path(), shelf[0]);
    auto const again = read_shelf(folder.path()).at(0);
    CHECK(again.value == shelf[0].value);
    CHECK(again.leaders == shelf[0].leaders);
    CHECK(again.controls == shelf[0].controls);
  }

  TEST_CASE("a stored tuning of version 2 opens with its ledger") {
    auto const tuning = read_shelf(sample("tuned-2")).at(0);
    CHECK(tuning.value == 11);
    CHECK(tuning.run.value().attempts.size() == 4);
  }

  TEST_CASE("a stored range opens") {
    auto const range = read_range(sample("range.json"));
    CHECK(range.configs.size() == 2);
    CHECK(range.shapes.at(0).costs == std::vector<std::optional<double>>{12, 10});
  }

  TEST_CASE("stored receipts still vouch for their runs") {
    CHECK(load_campaign(sample("campaign-with-receipts")).runs.size() == 1);
  }

  TEST_CASE("a stored unanswered request, and a remembered key, open") {
    CHECK(request_format.load<request_record>(sample("unanswered.jsonl.sent")).tokens == 9000);
    CHECK(known_key_format.load<known_key>(sample("corpus-key.json")).key.starts_with("7CA03947"));
  }
}

}  // namespace
