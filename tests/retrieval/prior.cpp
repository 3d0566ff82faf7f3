#include <doctest/doctest.h>

#include <cmath>

#include "helpers/bowl.hpp"
#include "helpers/vast_space.hpp"
#include "tourney/retrieval/prior.hpp"

namespace prior_tests {

using namespace tourney;
using namespace tourney::detail;
using ids = std::vector<std::string>;

/// A bowl as another machine measured it, `slower` times as slowly.
landscape elsewhere(std::string const& id, std::string const& gpu, double slower = 2,
                    int rows = 1024) {
  auto recorded = testing::bowl(rows);
  recorded.workload.id = id;
  recorded.workload.gpu = gpu;
  for (auto& result : recorded.results) result.us *= slower;
  return recorded;
}

prior prior_of(std::vector<landscape> const& all, bool in_study = true) {
  std::vector<prior::entry> entries;
  entries.reserve(all.size());
  for (auto const& one : all)
    entries.push_back({{one.workload, observations_of(one), one.workload.id}});
  return {std::move(entries), in_study, nullptr};
}

ids sources_given(prior const& past, workload const& subject) {
  ids given;
  for (auto const& source : past.offer_for(subject)->sources) given.push_back(source.id);
  return given;
}

void change_knobs(landscape& recorded, std::function<void(std::vector<knob_info>&)> const& change) {
  auto knobs = recorded.workload.space.knobs();
  change(knobs);
  auto const* const rows = recorded.workload.space.levels(0).data();
  recorded.workload.space = search_space(knobs, {rows, rows + 3 * recorded.results.size()});
}

TEST_SUITE("retrieval") {
  TEST_CASE("a prior never holds the workload under test on its own GPU, under any name") {
    auto const tested = testing::bowl();
    auto const& gpu = tested.workload.gpu;
    auto edited = elsewhere("edited", gpu);
    edited.workload.source += "// faster";
    auto unnamed = elsewhere("bowl-1024", "");
    unnamed.workload.shape.clear();
    std::vector const all{elsewhere("renamed", "nvidia h100-80gb hbm3"),
                          edited,
                          unnamed,
                          elsewhere("copy", "A100", 1),
                          elsewhere("bowl-1024", "A100"),
                          elsewhere("bowl-512", gpu, 1, 512)};
    replay_evaluator answers(tested);
    for (bool const in_study : {true, false}) {
      auto past = prior_of(all, in_study);
      past.withhold_copies(tested.workload, answers);
      CHECK(sources_given(past, tested.workload) ==
            (in_study ? ids{"bowl-1024", "bowl-512"} : ids{"bowl-1024", "edited", "bowl-512"}));
    }
  }

  TEST_CASE("a prior pairs knobs by name and numbers by size, and passes over other kernels") {
    auto older = elsewhere("older", "A100");
    change_knobs(older, [](auto& knobs) {
      knobs[2].name = "gone";
      for (auto& value : knobs[0].values) value.number *= 1.1;
    });
    auto stranger = elsewhere("stranger", "A100");
    change_knobs(stranger, [](auto& knobs) { knobs[0].name = "x", knobs[1].name = "y"; });
    auto const subject = testing::bowl().workload;
    auto const found = prior_of({older, stranger}).lookup(subject, 3, 2);
    REQUIRE(found.neighbours.size() == 1);
    CHECK(found.tier == 1);
    auto const best = found.neighbours[0].hints.at(0);
    CHECK(subject.space.describe(best.id) == "a=32 b=32 c=1");
    CHECK((best.mapped && best.us == 20));
  }

  TEST_CASE("a prior's settings follow its results, and not their order") {
    auto const a = elsewhere("a", "A100");
    auto b = elsewhere("b", "L4");
    auto const settings = prior_of({a, b}).settings();
    CHECK(settings.at("prior") == "a, b");
    CHECK(prior_of({b, a}).settings() == settings);
    b.results[77].us += 1;
    CHECK(prior_of({a, b}).settings() != settings);
  }

  TEST_CASE("a partial source speaks for the configs that it lacks, in an unlisted space too") {
    auto const subject =
        testing::vast_space({1000, 1000, 1000}, {[](auto at) { return at[0] % 2 == 0; }});
    testing::vast_bowl bowl;
    random_stream random(3);
    transfer_source source{"other", "A100"};
    for (auto const& levels : subject.space.draw(random, 200)) {
      source.results.push_back({levels, bowl.measure(subject, *subject.space.find(levels), 0).us});
    }
    transfer_model const model(subject.space, {source});
    CHECK(model.consensus({666, 666, 666}) > 0.6);
    CHECK(model.consensus({100, 100, 990}) < 0.3);
    for (auto const& levels : model.leaders().at(0)) CHECK(subject.space.admits(levels));
    CHECK(model.consensus(model.leaders()[0].at(0)) == 1);
  }
}

}  // namespace prior_tests
