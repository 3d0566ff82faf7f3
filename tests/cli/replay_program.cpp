#include <chrono>
#include <thread>

#include "helpers/bowl.hpp"
#include "helpers/command.hpp"
#include "helpers/errors.hpp"
#include "tourney/records/landscape_file.hpp"
#include "tourney/records/shards.hpp"
#include "tourney/search/clock.hpp"
#include "tourney/support/random.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;
using testing::run_command;
using testing::with;

/// Three landscapes, and what an undisturbed replay of them gives.
struct replayed_bowls {
  replayed_bowls() {
    for (int const rows : {256, 512, 1024}) {
      auto const recorded = testing::bowl(rows, 8, rows / 200);
      write_landscape(folder / "landscapes" / (recorded.workload.id + ".t4.json.gz"), recorded);
    }
    stopwatch const watch;
    REQUIRE(run_command(replay("calm")).status == 0);
    seconds = watch.seconds();
  }

  [[nodiscard]] std::vector<std::string> replay(std::string const& out) const {
    return {testing::program("tourney"),
            "replay",
            folder / "landscapes",
            "--arms",
            "random,lfbo,random:again",
            "--attempts",
            "40",
            "--repetitions",
            "12",
            "--out",
            folder / out};
  }

  [[nodiscard]] bool has_calm_tables(std::string const& out) const {
    auto const same = [&](char const* name) {
      return read_file(folder / out / "analysis" / name) ==
             read_file(folder / "calm/analysis" / name);
    };
    return same("per_run.csv") && same("aggregate_statistics.csv") && same("trajectory_long.csv");
  }

  testing::temporary_folder folder;
  double seconds = 0;
};

TEST_SUITE("cli") {
  TEST_CASE("the recorded study replays: every prompt still has its reply") {
    testing::temporary_folder const folder;
    fs::path const recorded = TOURNEY_SOURCE_DIR "/studies/recorded";
    auto const result =
        run_command({testing::program("tourney"), "replay", recorded / "landscapes", "--arms",
                     "llm,contextual_rag_llm", "--corpus", recorded / "corpus", "--replies",
                     recorded / "replies.jsonl", "--out", folder.path()});
    REQUIRE_MESSAGE(result.status == 0, result.err);
    auto const status = status_of({folder.path()});
    CHECK(status.finished_runs == 330);
    CHECK(status.failed_runs == 0);
  }

  TEST_CASE_FIXTURE(replayed_bowls, "200 kills at random moments end in the same tables") {
    random_stream moments(7);
    int kills = 0;
    for (int round = 0; kills < 200; ++round) {
      std::string const out = "killed-" + std::to_string(round);
      for (int tries = 1;; ++tries) {
        testing::command victim(replay(out));
        double const wait = moments.uniform() * seconds * tries / 20;
        std::this_thread::sleep_for(std::chrono::duration<double>(wait));
        auto const end = victim.end_with(SIGKILL);
        if (end.status == 0) break;
        REQUIRE_MESSAGE(end.status == 128 + SIGKILL, end.err);
        ++kills;
      }
      CHECK(has_calm_tables(out));
    }
  }

  TEST_CASE_FIXTURE(replayed_bowls, "the number of threads changes no byte") {
    for (std::string const threads : {"1", "5"}) {
      REQUIRE(run_command(with(replay(threads), {"--threads", threads})).status == 0);
      CHECK(has_calm_tables(threads));
    }
  }

  TEST_CASE_FIXTURE(replayed_bowls, "merged shards equal one campaign, and gaps are named") {
    auto const tool = [&](std::vector<std::string> const& words) {
      return run_command(with({testing::program("tourney")}, words));
    };
    for (std::string const shard : {"1", "2", "3"}) {
      REQUIRE(run_command(with(replay(shard), {"--shard", shard + "/3"})).status == 0);
    }
    CHECK_MENTIONS(tool({"status", folder / "1"}).out, "36 of 108 runs");
    auto const partial = tool({"merge", folder / "1", folder / "3", "--out", folder / "all"});
    CHECK(partial.status == 1);
    CHECK_MENTIONS(partial.err, "shards: 2/3");
    CHECK(
        tool({"merge", folder / "1", folder / "2", folder / "3", "--out", folder / "all"}).status ==
        0);
    CHECK(has_calm_tables("all"));

    REQUIRE(run_command(with(replay("other"), {"--seconds", "99"})).status == 0);
    CHECK_MENTIONS(tool({"merge", folder / "1", folder / "other", "--out", folder / "x"}).err,
                   "seconds: was 99");
  }

  TEST_CASE_FIXTURE(replayed_bowls,
                    "of two writers one may be refused, and a reader sees no half") {
    testing::command first(replay("busy"));
    testing::command second(replay("busy"));
    stopwatch const watch;
    for (std::size_t seen = 0; !fs::exists(folder / "busy/analysis") && watch.seconds() < 60;) {
      if (!fs::exists(folder / "busy/study_manifest.json")) continue;
      std::size_t const finished = status_of({folder / "busy"}).finished_runs;
      REQUIRE(std::exchange(seen, finished) <= finished);
    }
    for (auto const& end : {first.wait(), second.wait()}) {
      if (end.status != 0) CHECK_MENTIONS(end.err, "another process is writing");
    }
    CHECK(has_calm_tables("busy"));
  }

  TEST_CASE_FIXTURE(replayed_bowls, "a read-only folder is named, and the campaign resumes") {
    REQUIRE(run_command(with(replay("locked"), {"--shard", "0/2"})).status == 0);
    auto const as_user = [](std::vector<std::string> const& line) {
      return ::geteuid() != 0 ? line : with({"setpriv", "--bounding-set=-dac_override"}, line);
    };
    fs::path const runs = folder / "locked/runs/bowl-512";
    fs::permissions(runs, fs::perms::owner_write, fs::perm_options::remove);
    auto const refused = run_command(as_user(replay("locked")));
    fs::permissions(runs, fs::perms::owner_write, fs::perm_options::add);
    CHECK(refused.status == 1);
    CHECK_MENTIONS(refused.err, "cannot write " + runs.string());
    REQUIRE(run_command(replay("locked")).status == 0);
    CHECK(has_calm_tables("locked"));
  }

  TEST_CASE_FIXTURE(replayed_bowls, "all_gpus runs a shard for each visible GPU") {
    auto line = replay("");
    line.resize(line.size() - 2);
    REQUIRE(run_command(with({"env", "CUDA_VISIBLE_DEVICES=3,5",
                              TOURNEY_SOURCE_DIR "/tools/all_gpus", folder / "split"},
                             line))
                .status == 0);
    REQUIRE(run_command({line[0], "merge", folder / "split/shard-0", folder / "split/shard-1",
                         "--out", folder / "all"})
                .status == 0);
    CHECK(has_calm_tables("all"));
  }

  TEST_CASE_FIXTURE(replayed_bowls, "a write that fails leaves a campaign that resumes") {
    auto const cramped = run_command(with({"prlimit", "--fsize=6000"}, replay("full")));
    CHECK(cramped.status == 1);
    CHECK_MENTIONS(cramped.err, "cannot write");
    REQUIRE(run_command(replay("full")).status == 0);
    CHECK(has_calm_tables("full"));
  }
}

}  // namespace
