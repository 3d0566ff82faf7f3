#include <doctest/doctest.h>

#include "helpers/bowl.hpp"
#include "helpers/scripted_program.hpp"
#include "tourney/records/campaign_records.hpp"
#include "tourney/records/landscape_file.hpp"

namespace priors {

using namespace tourney;
using namespace tourney::detail;
using namespace testing;

TEST_SUITE("cli") {
  TEST_CASE(
      "a replay starts from its prior, withholds the landscape itself, and records the rest") {
    temporary_folder const folder;
    auto recorded = bowl();
    write_landscape(folder / "all/h100.t4.json", recorded);
    recorded.workload.gpu = "NVIDIA A100";
    for (auto& result : recorded.results) result.us *= 3;
    write_landscape(folder / "all/a100.t4.json", recorded);
    words const replay{program("tourney"),
                       "replay",
                       folder / "all/h100.t4.json",
                       "--arms",
                       "auto,rag_seeded_lfbo",
                       "--attempts",
                       "2",
                       "--out",
                       folder / "out",
                       "--prior"};
    auto const result = run_command(with(replay, {folder / "all"}));
    REQUIRE_MESSAGE(result.status == 0, result.err);
    CHECK_MENTIONS(result.err, R"(on this GPU: ["landscape h100.t4.json"])");
    campaign_records stored(folder / "out");
    CHECK_MENTIONS(stored.plan().controls.at("prior of auto"), "landscape a100.t4.json");
    int runs = 0;
    stored.for_each_run({"bowl-1024"}, stored.plan().arms, [&](run_record const& record) {
      ++runs;
      CHECK(record.selected_us == 10);
      CHECK(record.notes.decision == "RetrievalSeededSearch");
    });
    CHECK(runs == 10);
    CHECK_MENTIONS(refusal(with(replay, {folder / "all/a100.t4.json"})), "prior digest of auto");
    CHECK_MENTIONS(refusal(with(replay, {folder / "none"})), "does not exist");
  }

  TEST_CASE("a store from another GPU is a prior for tune") {
    temporary_folder const folder;
    auto const winner = [](std::string const& printed) {
      return printed.substr(printed.find('{'), printed.find('}') - printed.find('{'));
    };
    auto const there = succeed(with({"env", "SCRIPTED_GPU=Other"},
                                    study({"tune", "toy-300", "--store", folder / "there"})));
    auto const here = succeed(study({"tune", "toy-300", "--attempts", "2", "--store",
                                     folder / "here", "--prior", folder / "there"}));
    CHECK(winner(here) == winner(there));
  }

  TEST_CASE("a replay in flight overlaps recorded compile times, and says so in its manifest") {
    temporary_folder const folder;
    auto recorded = bowl();
    for (auto& result : recorded.results) result.cost_seconds += result.compile_seconds = 4;
    auto knobs = recorded.workload.space.knobs();
    for (auto& knob : knobs) knob.compiled = true;
    auto const* const rows = recorded.workload.space.levels(0).data();
    recorded.workload.space = search_space(knobs, {rows, rows + 3 * recorded.results.size()});
    write_landscape(folder / "bowl.t4.json", recorded);
    for (int const in_flight : {1, 8}) {
      auto const out = folder / std::to_string(in_flight);
      succeed({program("tourney"), "replay", folder / "bowl.t4.json", "--arms", "random",
               "--attempts", "16", "--in-flight", std::to_string(in_flight), "--out", out});
      campaign_records stored(out);
      CHECK(stored.plan().controls.contains("in flight") == (in_flight > 1));
      auto const record = stored.load({"bowl-1024", "random", 1}, run_phase::finished).value();
      CHECK(*record.readiness_seconds == doctest::Approx(64.0 / in_flight).epsilon(0.01));
      CHECK(record.attempts.back().compile_seconds.value == (in_flight > 1 ? 4 : 0));
    }
  }
}

}  // namespace priors
