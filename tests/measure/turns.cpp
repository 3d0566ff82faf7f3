// Commands that share a GPU, acted out by the scripted device in real workers.

#include <atomic>
#include <list>
#include <thread>

#include "helpers/scripted_program.hpp"
#include "helpers/stored_campaign.hpp"
#include "helpers/toy_family.hpp"
#include "tourney/family/describe.hpp"
#include "tourney/measure/gpu_turn.hpp"
#include "tourney/measure/server.hpp"
#include "tourney/measure/worker_evaluator.hpp"
#include "tourney/records/landscape_file.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

struct shared_card {
  [[nodiscard]] testing::words on_card(testing::words const& line) const {
    return testing::with({"env", "SCRIPTED_CARD=" + card}, line);
  }

  [[nodiscard]] worker_options worker_on_card() const {
    return {.program = {on_card(testing::study({std::string(worker_flag)}))},
            .candidate_seconds = 1};
  }

  [[nodiscard]] named_lock take_turn() const {
    return take_gpu_turn(card, [] {});
  }

  testing::temporary_folder folder;
  std::string card = folder.path();
};

TEST_SUITE("measure") {
  TEST_CASE_FIXTURE(shared_card, "one holds a GPU's turn at a time, and other GPUs are free") {
    std::atomic<int> holders = 0;
    std::atomic<int> overlaps = 0;
    std::vector<std::jthread> rivals(6);
    for (auto& rival : rivals) {
      rival = std::jthread([&] {
        for (int round = 0; round < 100; ++round) {
          auto const turn = take_turn();
          overlaps += ++holders > 1 ? 1 : 0;
          std::this_thread::yield();
          --holders;
        }
      });
    }
    rivals.clear();
    CHECK(overlaps == 0);
    auto const turn = take_turn();
    CHECK_NOTHROW(take_gpu_turn(card + " and another", [] { throw error("it waits"); }));
  }

  TEST_CASE_FIXTURE(shared_card, "one who waits goes before the holder's next turn") {
    for (int round = 0; round < 20; ++round) {
      std::optional turn = take_turn();
      std::atomic<bool> waits = false;
      std::atomic<bool> served = false;
      std::jthread const rival([&] {
        auto const own = take_gpu_turn(card, [&] { waits = true; });
        served = true;
      });
      while (!waits) std::this_thread::yield();
      turn.reset();
      turn = take_turn();
      CHECK(served);
      turn.reset();
    }
  }

  TEST_CASE_FIXTURE(shared_card, "a wait for a turn is no hang, and costs a run nothing") {
    workload const subject = erase_family<toy>().describe("toy-256");
    worker_evaluator worker(worker_on_card());
    worker.open(subject);
    run current(subject, worker, {.time = timekeeping::live});
    stopwatch const wall;
    std::optional turn = take_turn();
    std::jthread const rival([&] {
      std::this_thread::sleep_for(std::chrono::seconds(2));
      turn.reset();
    });
    measurement const result = current.evaluate(config{0});
    REQUIRE(result.ok());
    CHECK(result.waited_seconds > 1);
    CHECK(result.cost_seconds + result.waited_seconds <= wall.seconds());
    CHECK(current.history()[0].at_seconds > 0);
    CHECK(current.history()[0].at_seconds + result.waited_seconds <= wall.seconds());
    CHECK(current.evaluate(config{1}).waited_seconds == 0);
  }

  TEST_CASE_FIXTURE(shared_card,
                    "a turn that never comes stops the command, and blames no config") {
    workload const subject = erase_family<toy>().describe("toy-256");
    worker_options options = worker_on_card();
    options.turn_seconds = 0.1;
    worker_evaluator worker(options);
    worker.open(subject);
    {
      auto const turn = take_turn();
      CHECK_THROWS_AS(worker.measure(subject, 0, HUGE_VAL), campaign_stopped);
    }
    CHECK(worker.measure(subject, 0, HUGE_VAL).ok());
  }

  TEST_CASE_FIXTURE(shared_card,
                    "sweeps at once give what one alone does, past hangs and crashes") {
    auto const sweep = [&](std::string const& out) {
      return testing::study(
          {"sweep", "--workloads", "toy-16f2", "--candidate-seconds", "1", "--out", folder / out});
    };
    auto const results = [&](std::string const& out) {
      std::vector<std::pair<outcome, double>> all;
      for (auto const& one : read_landscape(folder / out / "toy-16f2.t4.json").results)
        all.emplace_back(one.status, one.us);
      return all;
    };
    testing::command alone(sweep("alone"));
    testing::command first(on_card(sweep("first")));
    auto const second = testing::run_command(on_card(sweep("second")));
    CHECK_MENTIONS(first.wait().err + second.err, "so they take turns");
    CHECK(alone.wait().err.find("turns") == std::string::npos);
    CHECK(results("first") == results("alone"));
    CHECK(results("second") == results("alone"));
  }

  TEST_CASE_FIXTURE(shared_card, "copies of an unfinished campaign finish as shards of one GPU") {
    testing::words const campaign = testing::study({"run", "--arms", "random,lfbo"});
    testing::succeed(testing::with(campaign, {"--out", folder / "begun"}));
    auto const whole = testing::load_campaign(folder / "begun").runs;
    fs::remove_all(folder / "begun/runs/toy-512");
    fs::remove_all(folder / "begun/runs/toy-1024");
    testing::words merge = testing::study({"merge", "--out", folder / "begun"});
    std::list<testing::command> shards;
    for (std::string const shard : {"0", "1", "2"}) {
      fs::copy(folder / "begun", folder / shard, fs::copy_options::recursive);
      merge.push_back(folder / shard);
      shards.emplace_back(
          on_card(testing::with(campaign, {"--shard", shard + "/3", "--out", folder / shard})));
    }
    for (auto& shard : shards) CHECK(shard.wait().status == 0);
    testing::succeed(merge);
    auto const merged = testing::load_campaign(folder / "begun").runs;
    REQUIRE(merged.size() == whole.size());
    for (std::size_t at = 0; at < whole.size(); ++at) {
      CHECK(merged[at].selected_us == whole[at].selected_us);
      // No two searches take just as long, so this shows which were repeated.
      CHECK((merged[at].readiness_seconds == whole[at].readiness_seconds) ==
            (whole[at].workload == "toy-256"));
    }
  }
}

}  // namespace
