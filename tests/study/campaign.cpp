#include "tourney/study/campaign.hpp"
#include "tourney/measure/variant_sources.hpp"

#include <map>
#include <set>

#include "helpers/bowl.hpp"
#include "helpers/errors.hpp"
#include "helpers/stored_campaign.hpp"
#include "helpers/temporary_folder.hpp"
#include "tourney/arms/random.hpp"
#include "tourney/arms/then.hpp"
#include "tourney/measure/sweep.hpp"
#include "tourney/records/shards.hpp"
#include "tourney/study/latin_square.hpp"
#include "tourney/support/json.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;
using testing::error_of;
using testing::load_campaign;

/// Replays a bowl, counts its calls, and lets a test change its answers.
struct watched_evaluator final : evaluator {
  measurement measure(workload const& /*subject*/, config id, double /*best_us*/) override {
    if (measured++ == stop_at) throw campaign_stopped("interrupted");
    measurement result = recorded.results[id];
    if (id == lucky) result.us = 1;
    return result;
  }
  std::vector<measurement> compare(workload const& subject, std::span<config const> ids) override {
    if (compared++ == stop_comparing_at) throw campaign_stopped("interrupted");
    if (finalists_fail) return std::vector(ids.size(), failure(outcome::wrong, "second look"));
    return replay_evaluator(recorded).compare(subject, ids);
  }

  landscape recorded = testing::bowl();
  int measured = 0;
  int compared = 0;
  int stop_at = -1;
  int stop_comparing_at = -1;
  std::optional<config> lucky;
  bool finalists_fail = false;
};

struct small_campaign {
  small_campaign() {
    plan.venues = {{gpu->recorded.workload, replay_station(gpu->recorded)}};
    plan.venues[0].where.measurer = gpu;
    plan.entrants = {{"a", 0, random_search::search}, {"b", 1, random_search::search}};
    plan.limits = {.attempts = 10};
    plan.repetitions = 2;
  }

  std::vector<run_record> go(bool retry_failed = false) {
    auto const lock = claim_campaign_folder(plan, folder.path());
    run_campaign(plan, folder.path(), {.threads = 1, .retry_failed = retry_failed});
    return load_campaign(folder.path()).runs;
  }

  std::shared_ptr<watched_evaluator> gpu = std::make_shared<watched_evaluator>();
  campaign plan;
  testing::temporary_folder folder;
};

struct three_draws {
  static constexpr arm_traits traits{.name = "three", .attempts = 3};
  static void search(run& current) {
    for (int draw = 0; draw < 3; ++draw) current.evaluate(current.draw_untried());
  }
};

TEST_SUITE("study") {
  TEST_CASE("the Latin square balances turns and predecessors") {
    for (std::size_t arms = 1; arms <= 9; ++arms) {
      std::size_t const copies = arms % 2 == 1 ? 2 : 1;
      std::map<std::pair<std::size_t, std::size_t>, std::size_t> turns;
      std::map<std::pair<std::size_t, std::size_t>, std::size_t> follows;
      for (std::size_t block = 0; block < copies * arms; ++block) {
        auto const order = arm_order(arms, block);
        CHECK(std::set(order.begin(), order.end()).size() == arms);
        for (std::size_t turn = 0; turn < arms; ++turn) {
          ++turns[{turn, order[turn]}];
          if (turn > 0) ++follows[{order[turn - 1], order[turn]}];
        }
      }
      CHECK(turns.size() == arms * arms);
      CHECK(follows.size() == arms * (arms - 1));
      for (auto const& entry : turns) CHECK(entry.second == copies);
      for (auto const& entry : follows) CHECK(entry.second == copies);
    }
  }

  TEST_CASE_FIXTURE(small_campaign, "arms share a block's seed unless they are salted") {
    plan.entrants.push_back({"c", 0, random_search::search});
    auto const runs = go();
    CHECK(runs[0].seed == 1000);
    CHECK(runs[1].seed == 1001);
    CHECK(runs[0].attempts[0].config == runs[4].attempts[0].config);
    CHECK(runs[0].attempts[0].config != runs[2].attempts[0].config);
    CHECK(runs[0].attempts[0].config != runs[1].attempts[0].config);
    CHECK(runs[0].position != runs[1].position);
    CHECK(*runs[0].readiness_seconds == doctest::Approx(0.02));
  }

  TEST_CASE_FIXTURE(small_campaign, "finished searches are kept, and a torn one starts cold") {
    SUBCASE("stopped in the second search") { gpu->stop_at = 15; }
    SUBCASE("stopped while timing the winners") { gpu->stop_comparing_at = 0; }
    CHECK(error_of([&] { go(); }) == "interrupted");
    auto const runs = go();
    CHECK(gpu->measured == (gpu->stop_at < 0 ? 40 : 46));
    REQUIRE(runs.size() == 4);
    for (auto const& record : runs) CHECK(record.attempts.size() == 10);
    int const compared = gpu->compared;
    go();
    CHECK(gpu->compared == compared);
  }

  TEST_CASE_FIXTURE(small_campaign, "a damaged record is set aside, and only its run repeated") {
    go();
    fs::path const file = folder / "runs/bowl-1024/2-b.json";
    std::string const whole = read_file(file);
    for (std::string const& damaged :
         {std::string(), whole + "junk", whole.substr(0, 99) + "\xff"}) {
      publish(file, damaged);
      CHECK(load_campaign(folder.path()).runs.size() == 3);
      gpu->measured = 0;
      CHECK(go().size() == 4);
      CHECK(gpu->measured == 10);
      CHECK(read_file(file) == whole);
    }
    CHECK(read_file(file.string() + ".damaged.damaged") == whole + "junk");
  }

  TEST_CASE_FIXTURE(small_campaign, "a record from another campaign is set aside, and made again") {
    go();
    small_campaign other;
    SUBCASE("with more attempts") { other.plan.limits.attempts = 11; }
    SUBCASE("with fewer") { other.plan.limits.attempts = 9; }
    SUBCASE("with another seed") { other.plan.entrants[1].salt = 2; }
    other.go();
    fs::path const file = "runs/bowl-1024/2-b.json";
    std::string const ours = read_file(folder / file);
    std::string const theirs = read_file(other.folder / file);
    publish(folder / file, theirs);
    CHECK(load_campaign(folder.path()).runs.size() == 3);
    CHECK_MENTIONS(error_of([&] { status_of({folder.path()}); }), "is not of this campaign");
    CHECK(go().size() == 4);
    CHECK(read_file(folder / file) == ours);
    CHECK(read_file((folder / file).string() + ".damaged") == theirs);
  }

  TEST_CASE_FIXTURE(small_campaign,
                    "a folder without receipts opens, but for runs past its budget") {
    go();
    fs::remove(folder / "receipts.jsonl");
    CHECK(load_campaign(folder.path()).runs.size() == 4);
    small_campaign other;
    other.plan.limits.attempts = 11;
    other.go();
    fs::path const file = "runs/bowl-1024/1-a.json";
    publish(folder / file, read_file(other.folder / file));
    CHECK(load_campaign(folder.path()).runs.size() == 3);
    gpu->measured = 0;
    CHECK(go().size() == 4);
    CHECK(gpu->measured == 10);
    CHECK(fs::exists(folder / "receipts.jsonl"));
  }

  TEST_CASE_FIXTURE(small_campaign, "receipts survive a torn line, and a reformatted record") {
    go();
    fs::path const file = folder / "runs/bowl-1024/1-a.json";
    publish(file, to_text(json::parse(read_file(file)), 2));
    fs::path const receipts = folder / "receipts.jsonl";
    std::string const whole = read_file(receipts);
    publish(receipts, whole + "\"01a");
    fs::remove(folder / "runs/bowl-1024/2-a.json");
    gpu->measured = 0;
    CHECK(go().size() == 4);
    CHECK(gpu->measured == 10);
    CHECK(read_file(receipts) == whole);
    publish(receipts, "");
    CHECK_MENTIONS(error_of([&] { go(); }), "Restore it, or remove it");
    CHECK(fs::exists(file));
  }

  TEST_CASE_FIXTURE(small_campaign,
                    "a record of a newer version stops the campaign before any run") {
    go();
    fs::remove(folder / "runs/bowl-1024/1-a.json");
    fs::path const file = folder / "runs/bowl-1024/2-b.json";
    std::string const newer = R"({"format": "tourney run", "version": 2})";
    publish(file, newer);
    gpu->measured = 0;
    CHECK_MENTIONS(error_of([&] { go(); }), "upgrade tourney");
    CHECK(gpu->measured == 0);
    CHECK(read_file(file) == newer);
  }

  TEST_CASE_FIXTURE(small_campaign,
                    "a changed source or type is refused, and so is a second writer") {
    auto const lock = claim_campaign_folder(plan, folder / "held");
    CHECK_MENTIONS(error_of([&] { return claim_campaign_folder(plan, folder / "held"); }),
                   "another process");
    go();
    plan.venues[0].subject.source += " ";
    plan.venues[0].subject.types = "fp16";
    CHECK_MENTIONS(error_of([&] { go(); }), "kernel source of bowl-1024: was");
    CHECK_MENTIONS(error_of([&] { go(); }), "types of bowl-1024: was fp32, is fp16");
  }

  TEST_CASE_FIXTURE(small_campaign, "the selected time comes from fresh samples") {
    gpu->lucky = 0;
    plan.entrants = {{"a", 0, [](run& current) { current.evaluate(config{0}); }}};
    auto const record = go().front();
    CHECK(record.search_best_us == 1);
    CHECK(record.selected_us == 85);
    CHECK(record.attempts.size() == 1);
  }

  TEST_CASE_FIXTURE(small_campaign, "a winner that fails its second check has no time") {
    gpu->finalists_fail = true;
    auto const record = go().front();
    CHECK_FALSE(record.correct);
    CHECK_FALSE(record.selected_us);
    CHECK(record.message == "second look");
  }

  TEST_CASE_FIXTURE(small_campaign, "an arm that throws fails its run, until it is retried") {
    plan.entrants[1].search = [](run& current) {
      current.evaluate(config{0});
      throw error("no answer");
    };
    CHECK(go()[2].status == "failed");
    CHECK(go()[2].selected_config.empty());
    plan.entrants[1].search = random_search::search;
    CHECK(go()[2].message == "no answer");
    CHECK(go(true)[2].correct);
  }

  TEST_CASE_FIXTURE(small_campaign, "a run that uses its seconds is complete") {
    plan.limits = {.attempts = 505, .seconds = 1};
    auto const record = go().front();
    CHECK(record.status == "completed");
    CHECK(double(record.attempts.size()) == doctest::Approx(500).epsilon(0.003));
  }

  TEST_CASE_FIXTURE(small_campaign, "stages share one ledger") {
    using staged = then<three_draws, random_search>;
    static_assert(staged::traits.name == "three_then_random" && staged::traits.attempts == 4);
    arm_setup setup;
    plan.entrants = {{"staged", 0, erase_arm<staged>().bind(setup)}};
    CHECK(go().front().attempts.size() == 10);
  }

  TEST_CASE_FIXTURE(small_campaign, "a sweep resumes, distrusts luck, and refuses a change") {
    auto& place = plan.venues[0];
    place.where.timing = "a policy";
    gpu->lucky = 0;
    gpu->stop_at = 100;
    CHECK(error_of([&] { sweep(place.where, place.subject, folder.path()); }) == "interrupted");
    fs::path const journal_file = folder / "bowl-1024.partial.jsonl";
    publish(journal_file, read_file(journal_file) + R"({"outcome": "meas)");

    auto const swept = sweep(place.where, place.subject, folder.path());
    CHECK(gpu->measured == 512 + 1);
    CHECK(swept.optimum() == gpu->recorded.optimum());
    CHECK(swept.results[0].us == 85);
    CHECK_FALSE(fs::exists(journal_file));

    CHECK(sweep(place.where, place.subject, folder.path()).optimum() == swept.optimum());
    CHECK(gpu->measured == 512 + 1);
    place.where.timing = "another policy";
    CHECK_MENTIONS(error_of([&] { sweep(place.where, place.subject, folder.path()); }),
                   "timing policy: was a policy");
  }
}

}  // namespace
