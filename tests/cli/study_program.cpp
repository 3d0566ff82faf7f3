#include <sys/prctl.h>
#include <sys/wait.h>

#include <chrono>
#include <set>
#include <sstream>
#include <thread>

#include "helpers/scripted_program.hpp"
#include "helpers/stored_campaign.hpp"
#include "helpers/toy_replies.hpp"
#include "tourney/records/landscape_file.hpp"
#include "tourney/support/json.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;
using namespace testing;

TEST_SUITE("cli") {
  TEST_CASE("list counts variants and configs without a GPU") {
    json const listing =
        json::parse(succeed(with({"env", "SCRIPTED_GPU=none"}, study({"list", "--json"}))));
    CHECK(listing["workloads"][0]["id"] == "toy-256");
    CHECK(listing["workloads"][0]["variants"] == 11);
    CHECK(listing["workloads"][0]["configs"] == 88);
    CHECK(listing["knobs"]["toy"][3]["name"] == "fault");
    CHECK(listing["knobs"]["toy"][3]["values"][2] == "stalls");
    CHECK(listing["arms"][3] == "hybrid_lfbo_llm");
  }

  TEST_CASE("sweep, corpus, prompts and replies make a study that runs live and replayed") {
    temporary_folder const folder;
    succeed(study({"sweep", "--out", folder / "landscapes"}));
    succeed({"env", "HOME=" + folder.path().string(), "XDG_CONFIG_HOME=" + folder.path().string(),
             program("tourney"), "corpus", "build", folder / "corpus", folder / "landscapes"});
    succeed(study({"prompts", "--gpu", "Scripted GPU", "--corpus", folder / "corpus", "--out",
                   folder / "prompts.jsonl"}));
    CHECK_MENTIONS(read_file(folder / "prompts.jsonl"), R"(toy() {}\n// Its second file.)");
    write_replies(folder / "prompts.jsonl", folder / "replies.jsonl");

    words const run =
        study({"run", "--corpus", folder / "corpus", "--replies", folder / "replies.jsonl"});
    succeed(with(run, {"--out", folder / "live"}));
    succeed(with(run, {"--out", folder / "replayed", "--replay", folder / "landscapes"}));
    auto const live = load_campaign(folder / "live");
    auto const replayed = load_campaign(folder / "replayed");
    CHECK(live.mode == "live");
    CHECK(replayed.mode == "replayed");
    REQUIRE(live.runs.size() == 3 * 6 * 2);
    REQUIRE(replayed.runs.size() == live.runs.size());
    for (std::size_t at = 0; at < live.runs.size(); ++at) {
      run_record const& record = live.runs[at];
      CHECK(record.correct);
      CHECK(record.selected_config == replayed.runs[at].selected_config);
      if (record.arm.find("llm") != std::string::npos) CHECK(record.selected_us == 10);
      if (record.arm == "hybrid_lfbo_llm") CHECK(record.attempts.size() == 40);
      if (record.arm == "contextual_rag_llm") CHECK(record.notes.decision == "ContextualSearch");
    }
    CHECK(fs::exists(folder / "live/analysis/report.html"));
  }

  TEST_CASE("what is missing is named before a folder is made") {
    temporary_folder const folder;
    words const run = study({"run", "--out", folder / "out"});
    CHECK_MENTIONS(refusal(with({"env", "SCRIPTED_GPU=none"}, run)), "--replay");
    CHECK_MENTIONS(refusal(with({"env", "SCRIPTED_GPU=crashes"}, run)), "cannot start a worker");
    CHECK_MENTIONS(refusal(with({"env", "SCRIPTED_SM=75"}, run)), "needs sm_80 or newer");
    CHECK_MENTIONS(refusal(with(run, {"--arms", "contextual_rag_llm"})), "--corpus");
    CHECK_MENTIONS(refusal(with({"env", "-i"}, with(run, {"--arms", "llm"}))), "--replies");
    publish(folder / "none.jsonl", "");
    CHECK_MENTIONS(refusal(with(run, {"--arms", "llm", "--replies", folder / "none.jsonl"})),
                   "none.jsonl");
    CHECK_MENTIONS(refusal(with(run, {"--arms", "lbfo"})), "Did you mean lfbo?");
    CHECK_MENTIONS(refusal(with(run, {"--workloads", "tot-256"})), "Did you mean toy-256?");
    CHECK_MENTIONS(refusal(with(run, {"--workloads", "toy-8f4"})), "faults are as the shape asks");
    CHECK_MENTIONS(refusal(with(run, {"--arms", "llm", "--attempts", "20"})), "needs 26 attempts");
    CHECK_MENTIONS(refusal(with(run, {"--shard", "3/2"})), "--shard takes I/N");
    CHECK_FALSE(fs::exists(folder / "out"));
  }

  TEST_CASE("a changed control is refused by name") {
    temporary_folder const folder;
    words const run = study({"run", "--arms", "random", "--out", folder.path()});
    succeed(run);
    CHECK_MENTIONS(refusal(with(run, {"--attempts", "9"})), "attempts: was 40, is 9");
    CHECK_MENTIONS(refusal(with(run, {"--workloads", "toy-256"})), "workloads: was");
    CHECK_MENTIONS(refusal(with({"env", "SCRIPTED_GPU=Other"}, run)), "was Scripted GPU, is Other");
    words edited = run;
    edited[0] = program("scripted_study_edited");
    CHECK_MENTIONS(refusal(edited), "code of toy: was");
    succeed(run);
  }

  TEST_CASE("each fault is charged to its own candidate, and the sweep goes on") {
    temporary_folder const folder;
    succeed(study(
        {"sweep", "--workloads", "toy-64f2", "--candidate-seconds", "1", "--out", folder.path()}));
    auto const swept = read_landscape(folder / "toy-64f2.t4.json");
    std::map<std::string, outcome> const expected{
        {"none", outcome::measured},           {"wrong", outcome::wrong},
        {"stalls", outcome::timed_out},        {"dies_mid_reply", outcome::crashed},
        {"traps", outcome::crashed},           {"traps_when_timed", outcome::crashed},
        {"no_memory", outcome::out_of_memory}, {"untimed", outcome::not_timed}};
    std::set<std::string> seen;
    for (config id = 0; id < swept.results.size(); ++id) {
      std::string const& fault = swept.workload.space.value(id, 3).text;
      seen.insert(fault);
      CHECK(swept.results[id].status == expected.at(fault));
      if (fault == "dies_mid_reply") CHECK_MENTIONS(swept.results[id].message, "status 7");
    }
    CHECK(seen.size() == expected.size());
    CHECK(swept.results[*swept.optimum()].us == 10);
  }

  TEST_CASE("a workload that does not fit, or whose candidates all fail, fails alone") {
    temporary_folder const folder;
    auto const messages =
        refusal(study({"run", "--arms", "random", "--repetitions", "1", "--workloads",
                       "toy-2000000,toy-4f3,toy-256", "--out", folder.path()}));
    CHECK_MENTIONS(messages, "allocating 2000000 bytes");
    CHECK_MENTIONS(messages, "every attempt failed: 10 wrong (y[3] is 0, not 1)");
    auto const runs = load_campaign(folder.path()).runs;
    REQUIRE(runs.size() == 3);
    CHECK(runs[1].selected_config.empty());
    CHECK(runs[2].correct);
  }

  TEST_CASE("a signal leaves no worker, and a campaign that resumes") {
    using namespace std::chrono_literals;
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);  // Orphaned workers become our children, to be counted.
    for (int const signal : {SIGINT, SIGTERM, SIGKILL}) {
      temporary_folder const folder;
      words const run = study({"run", "--arms", "random", "--repetitions", "1", "--attempts", "99",
                               "--workloads", "toy-256,toy-4f2", "--out", folder.path()});
      command stalled(run);
      fs::path const first = folder / "runs/toy-256/1-random.json";
      for (int waits = 0; waits < 3000 && !fs::exists(first); ++waits)
        std::this_thread::sleep_for(10ms);
      std::this_thread::sleep_for(200ms);
      CHECK(stalled.end_with(signal).status == 128 + signal);
      auto const start = std::chrono::steady_clock::now();
      while (::wait(nullptr) > 0) {
      }
      CHECK(std::chrono::steady_clock::now() - start < 10s);  // Its stall would last 20 s.

      std::string const kept = read_file(first);
      succeed(with(run, {"--candidate-seconds", "0.5"}));
      CHECK(read_file(first) == kept);
      CHECK(load_campaign(folder.path()).runs.size() == 2);
    }
    ::prctl(PR_SET_CHILD_SUBREAPER, 0);
  }

  TEST_CASE("bench, check and dump") {
    temporary_folder const folder;
    succeed(study({"bench", "--workloads", "toy-256", "--out", folder / "bench.csv"}));
    CHECK_MENTIONS(read_file(folder / "bench.csv"), "workload,config,us,peer,peer_us\n");
    CHECK_MENTIONS(read_file(folder / "bench.csv"), ",10,scripted peer,20\n");
    CHECK_MENTIONS(succeed(study({"check", "--workloads", "toy-7"})), "15 of 15 configs passed");
    CHECK_MENTIONS(refusal(study({"check", "--workloads", "toy-4f3"})), "not correct");

    succeed(study({"dump", "toy-256", "--config", R"({"tile": 8})", "--out", folder.path()}));
    CHECK(json::parse(read_file(folder / "dump.json"))["config"]["tile"] == 8);
    std::string const npy = read_file(folder / "y.npy");
    CHECK(npy.size() == 128 + 24);
    CHECK_MENTIONS(npy, "'shape': (2, 3, )");
    CHECK_MENTIONS(
        refusal(study({"dump", "toy-256", "--config", R"({"tile": 9})", "--out", folder.path()})),
        "9 is not a value of tile");
  }
}

}  // namespace
