// What a campaign cannot finish is refused before its first run, and what it can, it does.

#include <fmt/format.h>

#include "helpers/bowl.hpp"
#include "helpers/scripted_program.hpp"
#include "tourney/records/landscape_file.hpp"

namespace {

using namespace tourney::detail;
using namespace testing;

struct one_bowl {
  one_bowl() { write_landscape(file, bowl()); }

  [[nodiscard]] words replay(words const& more) const {
    return with({program("tourney"), "replay", file, "--out", out}, more);
  }

  temporary_folder folder;
  fs::path file = folder / "bowl.json";
  fs::path out = folder / "out";
};

TEST_SUITE("cli") {
  TEST_CASE_FIXTURE(one_bowl, "too many arms or runs, or an unfit reference, start no run") {
    std::string arms = "random";
    for (int at = 0; at < 32; ++at) arms += fmt::format(",random:again{}", at);
    CHECK_MENTIONS(refusal(replay({"--arms", arms})), "33 arms are more than the limit of 32");
    CHECK_MENTIONS(refusal(replay({"--arms", "random", "--repetitions", "1000001"})), "limit of");
    CHECK_MENTIONS(refusal(replay({"--arms", "random,auto", "--reference", file})), "no column");
    CHECK_MENTIONS(refusal(replay({"--arms", "random,auto", "--reference",
                                   TOURNEY_SOURCE_DIR "/tests/samples/per_run.csv"})),
                   "shares no pair of arms");
    CHECK_FALSE(fs::exists(out));
  }

  TEST_CASE_FIXTURE(one_bowl, "runs that use a budget of seconds all count") {
    CHECK_MENTIONS(succeed(replay({"--arms", "random,random:again", "--seconds", "1", "--attempts",
                                   "100000", "--repetitions", "2"})),
                   "whole budget of 1 s");
    CHECK_MENTIONS(read_file(out / "analysis/reliability.csv"), "\nrandom,2,2,0,0,");
  }

  TEST_CASE_FIXTURE(one_bowl, "a budget of seconds needs a landscape with costs") {
    publish(file, R"({"tune_params_keys": ["a"], "objective": "time",
                      "cache": {"1": {"a": 1, "time": 2}}})");
    CHECK_MENTIONS(refusal(replay({"--arms", "random", "--seconds", "1"})), "records no costs");
    CHECK_FALSE(fs::exists(out));
  }
}

}  // namespace
