#include "tourney/arms/lfbo.hpp"

#include <doctest/doctest.h>

#include <vector>

#include "helpers/bowl.hpp"
#include "helpers/errors.hpp"
#include "helpers/replay.hpp"
#include "tourney/arms/rag_seeded.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

static_assert(arm<lfbo<>>);

/// Says that only the last knob matters, and keeps what it is fitted to.
struct spy {
  static inline std::vector<std::vector<example>> fits;

  static void fit(search_space const& /*space*/, std::span<example const> examples,
                  random_stream& /*random*/) {
    fits.emplace_back(examples.begin(), examples.end());
  }
  static forecast predict(std::span<level const> levels) { return {levels[0] / 100.0}; }
  static std::vector<std::size_t> deciding_knobs(std::span<level const> /*levels*/,
                                                 random_stream& /*random*/) {
    return {2};
  }
  static std::string describe() { return "spy"; }
};

/// Two neighbours that share a config, and one with more hints than are wanted.
struct canned_retriever {
  static retrieval lookup(workload const& subject) {
    if (subject.id != "bowl-1024") return {};
    return {1, {{"near", "", 1, 1, {{11}, {12}, {13}, {14}}}, {"far", "", 1, 2, {{21}, {11}}}}};
  }
  static std::string describe() { return "canned"; }
};

}  // namespace

TEST_SUITE("arms") {
  TEST_CASE("lfbo starts from the default and random configs, 30 in all") {
    auto const bowl = testing::bowl();
    testing::replay played(bowl, 80);
    lfbo<>{}.search(played.current);
    auto const history = played.current.history();
    CHECK(history[0].id == bowl.workload.space.default_config());
    CHECK(history[29].stage == "lfbo_initial");
    CHECK(history[30].stage == "lfbo");
    CHECK(played.distinct() == 80);
  }

  TEST_CASE("lfbo labels the fastest tenth good, by how far they beat the threshold") {
    std::vector<trial> ranked{{0, 1}, {1, 7}, {2, 9}};
    for (config id = 3; id < 40; ++id) ranked.push_back({id, id < 26 ? 11.0 : HUGE_VAL});
    auto const examples = label_trials(ranked, {});  // The threshold is halfway from 9 to 11.
    CHECK(examples[0].weight == doctest::Approx(9.0 * 3 / 13));
    CHECK(examples[2].weight == doctest::Approx(1.0 * 3 / 13));
    for (auto const& one : examples) {
      CHECK(one.good == (one.id < 3));
      CHECK((one.good || one.weight == 1));
    }
  }

  TEST_CASE("lfbo makes up to 200 untried neighbours within 2 steps") {
    auto const bowl = testing::bowl(1024, 12);
    auto const& space = bowl.workload.space;
    testing::replay played(bowl, 1);
    config const parent = *space.find(std::vector<level>{5, 5, 5});
    played.current.evaluate(parent);
    auto const found = draw_neighbours(played.current, parent, {}, [] {
      return std::vector<std::size_t>{0, 1, 2};
    });
    CHECK(found.size() == 5 * 5 * 5 - 1);
    for (auto const& levels : found) {
      for (level const at : levels) CHECK(std::abs(at - 5) <= 2);
    }
  }

  TEST_CASE("lfbo measures the top tenth, passing over those that share leaves with its picks") {
    std::vector<forecast> candidates(20, {0.1, {0, 0}});
    candidates[4] = {0.9, {1, 1}};
    candidates[5] = {0.8, {1, 1}};
    candidates[6] = {0.7, {1, 2}};
    CHECK(pick_diverse(candidates, {}) == std::vector<std::size_t>{4, 6});
  }

  TEST_CASE("after its first generation, lfbo moves the 2 best along the knobs that decide") {
    auto const bowl = testing::bowl(1024, 12);
    auto const& space = bowl.workload.space;
    testing::replay played(bowl, 60);
    spy::fits.clear();
    lfbo<spy>{}.search(played.current);
    REQUIRE(spy::fits.size() > 2);
    auto const& second = spy::fits[1];
    REQUIRE(spy::fits[2].size() == second.size() + 2);
    for (std::size_t parent = 0; parent < 2; ++parent) {
      auto const from = space.levels(second[parent].id);
      auto const to = space.levels(played.configs()[second.size() + parent]);
      CHECK((to[0] == from[0] && to[1] == from[1] && std::abs(to[2] - from[2]) <= 2));
    }
  }

  TEST_CASE("as a second stage, lfbo learns from the first and repeats none of it") {
    auto const bowl = testing::bowl();
    testing::replay played(bowl, 80);
    for (config id = 100; id < 124; ++id) played.current.evaluate(id);
    played.current.evaluate(100);
    played.current.reject("no such config");
    spy::fits.clear();
    lfbo<spy>{}.search(played.current);
    CHECK(std::count_if(spy::fits[0].begin(), spy::fits[0].end(),
                        [](example one) { return one.id >= 100 && one.id < 124; }) == 24);
    CHECK(spy::fits[0].size() == 30);
    CHECK(played.distinct() == 78);
  }

  TEST_CASE("rag_seeded_lfbo starts from the 3 best of each neighbour, and says so") {
    auto const bowl = testing::bowl();
    testing::replay played(bowl, 31);
    rag_seeded_lfbo<canned_retriever>{}.search(played.current);
    auto first = played.configs();
    first.resize(5);
    CHECK(first == std::vector<config>{11, 21, 12, 13, 0});
    CHECK(played.current.history()[0].stage == "retrieved");
    CHECK(played.current.history()[30].stage == "lfbo");
    auto const& notes = played.current.state().notes;
    CHECK(notes.tier == 1);
    CHECK(notes.decision == "RetrievalSeededSearch");
    CHECK(notes.neighbours == std::vector<std::string>{"near", "far"});
  }

  TEST_CASE("after a miss, rag_seeded_lfbo is lfbo") {
    auto const bowl = testing::bowl(7);
    testing::replay seeded(bowl, 40);
    testing::replay plain(bowl, 40);
    rag_seeded_lfbo<canned_retriever>{}.search(seeded.current);
    lfbo<>{}.search(plain.current);
    CHECK(seeded.configs() == plain.configs());
    CHECK(seeded.current.state().notes.tier == 2);
    CHECK(seeded.current.state().notes.decision == "BaselineSearch");
  }

  TEST_CASE("rag_seeded_lfbo asks for a corpus before any run") {
    arm_setup setup;
    CHECK_MENTIONS(testing::error_of([&] { rag_seeded_lfbo<>{}.set_up(setup); }), "--corpus");
  }

  TEST_CASE("lfbo lists its numbers as controls") {
    arm_setup setup;
    lfbo<>{}.set_up(setup);
    CHECK(setup.state().settings.at("lfbo neighbours") == "200");
    CHECK(setup.state().settings.at("lfbo surrogate") == "random forest of 100 trees, log loss");
  }
}
