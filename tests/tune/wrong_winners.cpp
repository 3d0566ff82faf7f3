// Flaws that one check does not show, acted out by the scripted device in its fastest configs.

#include "helpers/scripted_program.hpp"
#include "helpers/stored_campaign.hpp"
#include "tourney/records/landscape_file.hpp"

namespace {

using namespace tourney::detail;
using namespace testing;

struct flawed_toy {
  [[nodiscard]] static words flawed(std::string const& flaw, words const& line) {
    return with({"env", "SCRIPTED_FLAW=" + flaw}, study(line));
  }

  [[nodiscard]] words tuning(std::string const& flaw, words const& more = {}) const {
    return flawed(flaw, with({"tune", "toy-300", "--attempts", "99", "--store", store}, more));
  }

  temporary_folder folder;
  fs::path store = folder / "store";
};

TEST_SUITE("tune") {
  TEST_CASE_FIXTURE(flawed_toy, "a flawed config wins under no command, and the next best does") {
    for (std::string const flaw : {"race", "leans_on_others", "memorises", "peak", "reads_poison",
                                   "ignores_stream", "second_stream"}) {
      INFO(flaw);
      fs::remove_all(store);
      auto const printed = succeed(tuning(flaw));
      CHECK_MENTIONS(printed, "toy-300: 11.00 us");
      CHECK_MENTIONS(printed, flaw);

      fs::path const out = folder / flaw;
      CHECK_MENTIONS(succeed(flawed(flaw, {"sweep", "--workloads", "toy-300", "--out", out})),
                     "best 11.00 us");
      succeed(flawed(flaw, {"bench", "--workloads", "toy-300", "--landscapes", out, "--out",
                            out / "bench.csv"}));
      CHECK_MENTIONS(read_file(out / "bench.csv"), ",11,scripted peer");
      succeed(flawed(flaw, {"run", "--workloads", "toy-300", "--arms", "random", "--attempts", "99",
                            "--repetitions", "1", "--out", out / "run"}));
      auto const record = load_campaign(out / "run").runs.at(0);
      CHECK(record.correct);
      CHECK(record.selected_us == 11);
    }
  }

  TEST_CASE_FIXTURE(flawed_toy, "a race neither wins nor stops a tuning, whenever it shows") {
    for (int trial = 0; trial < 40; ++trial) {
      fs::remove_all(store);
      CHECK_MENTIONS(succeed(tuning("race")), "toy-300: 11.00 us");
    }
  }

  TEST_CASE_FIXTURE(flawed_toy, "another objective has the same checks") {
    CHECK_MENTIONS(succeed(tuning("second_stream", {"--objective", "sloth"})), "second_stream");
  }

  TEST_CASE_FIXTURE(flawed_toy, "a config that has failed is not tuned into a win later") {
    CHECK_MENTIONS(succeed(tuning("memorises")), "11.00 us");
    for (int again = 0; again < 2; ++again)
      CHECK(succeed(tuning("", {"--again"})).find("10.00 us") == std::string::npos);
  }

  TEST_CASE_FIXTURE(flawed_toy, "tune refuses a check that is too weak to fail") {
    CHECK_MENTIONS(refusal(tuning("weak_check")), "the check passes a result with zeros");
    CHECK_FALSE(fs::exists(store));
  }

  TEST_CASE_FIXTURE(flawed_toy, "an export knows if launchers must take turns") {
    for (std::string const flaw : {"", "constants"}) {
      succeed(tuning(flaw, {"--again"}));
      succeed(study({"export", "--store", store, "--out", folder / "tuned.cuh"}));
      CHECK((read_file(folder / "tuned.cuh").find("shares_state") == std::string::npos) ==
            flaw.empty());
    }
  }

  TEST_CASE_FIXTURE(flawed_toy, "check runs on the hard inputs too") {
    auto const result = run_command(flawed("peak", {"check", "--workloads", "toy-300"}));
    CHECK(result.status == 1);
    CHECK_MENTIONS(result.out, "wrong: on a peak");
  }

  TEST_CASE_FIXTURE(flawed_toy, "a time from a shared GPU is taken again, or is not kept") {
    CHECK_MENTIONS(refusal(tuning("always_shared", {"--candidate-seconds", "0.5"})),
                   "another process keeps the GPU busy");
    CHECK_FALSE(fs::exists(store));
    succeed(flawed("briefly_shared", {"sweep", "--workloads", "toy-300", "--out", folder.path()}));
    for (auto const& result : read_landscape(folder / "toy-300.t4.json").results)
      CHECK(result.us >= 10);
  }

  TEST_CASE_FIXTURE(flawed_toy, "a winner from a weaker check is checked again before it is used") {
    succeed(tuning(""));
    fs::path const file = store / "Scripted_GPU/time/toy-300.json";
    std::string text = read_file(file);
    publish(file, text.replace(text.find("check policy"), 5, "older"));
    words const exporting{"export", "--store", store, "--out", folder / "tuned.cuh"};
    succeed(flawed("", exporting));
    CHECK_MENTIONS(refusal(flawed("peak", exporting)), "its winner is now wrong");
    CHECK_MENTIONS(succeed(tuning("peak")), "11.00 us");
  }

  TEST_CASE_FIXTURE(flawed_toy, "--sanitize bars what the sanitizer finds, and needs one") {
    // A stand-in that finds a race in the first config that it sees.
    publish(folder / "compute-sanitizer", R"(#!/bin/sh
[ "$1" = --version ] && exit
tool=$2 log=$4
while [ "$1" != 66 ]; do shift; done
shift
"$@"
[ "$tool" = racecheck ] && mkdir "$0.found" 2>/dev/null || exit 0
printf '=== SANITIZER\n=== Race reported\n' >"$log"
exit 66
)");
    fs::permissions(folder / "compute-sanitizer", fs::perms::owner_all);
    words const sanitized = study({"tune", "toy-300", "--sanitize", "--store", store});
    CHECK_MENTIONS(refusal(with({"env", "PATH=/nowhere"}, sanitized)), "needs compute-sanitizer");
    auto const printed =
        succeed(with({"env", "PATH=/usr/bin:/bin:" + folder.path().string()}, sanitized));
    CHECK_MENTIONS(printed, "10.25 us");
    CHECK_MENTIONS(printed, "racecheck found: Race reported");
  }
}

}  // namespace
