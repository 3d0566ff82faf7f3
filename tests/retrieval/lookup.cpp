#include <doctest/doctest.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "helpers/bowl.hpp"
#include "helpers/errors.hpp"
#include "tourney/records/ledger_reader.hpp"
#include "tourney/retrieval/builder.hpp"
#include "tourney/retrieval/corpus.hpp"
#include "tourney/retrieval/nearest.hpp"
#include "tourney/retrieval/token_embedder.hpp"
#include "tourney/support/parallel.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;
using testing::bowl;
using names = std::vector<std::string>;

corpus_contents contents_of(std::vector<landscape> const& landscapes,
                            std::vector<history> const& later = {}) {
  token_embedder const embeds;
  corpus_builder builder({embeds.name(), probe_with(embeds)}, embeds, 32);
  for (auto const& recorded : landscapes) {
    builder.add({recorded.workload, observations_of(recorded), "earlier"});
  }
  for (auto const& past : later) builder.add(past);
  return builder.contents();
}

std::shared_ptr<indexed_corpus const> corpus_of(std::vector<landscape> const& landscapes,
                                                corpus_options const& options = {}) {
  return std::make_shared<indexed_corpus>(generation{7, "abc", contents_of(landscapes)},
                                          std::make_shared<token_embedder>(), options);
}

names ids_of(retrieval const& found) {
  names ids;
  for (auto const& near : found.neighbours) ids.push_back(near.id);
  return ids;
}

/// The configs of `whole` that `allowed` accepts, with the same default.
template <class Allowed>
search_space subspace(search_space const& whole, Allowed const& allowed) {
  std::vector<level> table;
  for (config id = 0; id < whole.size(); ++id) {
    auto const row = whole.levels(id);
    if (allowed(row)) table.insert(table.end(), row.begin(), row.end());
  }
  return {whole.knobs(), table, whole.levels(0)};
}

search_space with_knobs_named(search_space const& space, names const& renamed) {
  auto knobs = space.knobs();
  for (std::size_t at = 0; at < renamed.size(); ++at) knobs[at].name = renamed[at];
  level const* const table = space.levels(0).data();
  return {knobs, {table, table + space.size() * knobs.size()}, space.levels(0)};
}

static_assert(retriever<nearest<>>);
static_assert(!retriever<no_retrieval>);

}  // namespace

TEST_SUITE("retrieval") {
  TEST_CASE("nearest gives the closest shapes by ratio, with their three best configs") {
    arm_setup setup({corpus_of({bowl(64), bowl(400), bowl(2048, 8, 6), bowl(8192)})});
    nearest<3> finder;
    finder.set_up(setup);
    CHECK(setup.state().settings.at("corpus generation") == "7");
    CHECK(setup.state().settings.at("corpus digest") == "abc");

    workload const subject = bowl(1024).workload;
    retrieval const found = finder.lookup(subject);
    CHECK(found.tier == 1);
    REQUIRE(ids_of(found) == names{"bowl-2048", "bowl-400", "bowl-8192"});
    neighbour const& first = found.neighbours[0];
    CHECK(first.similarity == doctest::Approx(1));
    CHECK(first.shape_distance == doctest::Approx(1));
    REQUIRE(first.hints.size() == 3);
    CHECK(subject.space.describe(first.hints[0].id) == "a=64 b=64 c=64");
    CHECK(first.hints[0].us == 10);
    CHECK(first.hints[2].us == 11);
    CHECK_FALSE(first.hints[0].mapped);
    CHECK(setup.use_corpus()->lookup(subject, 1, 100).neighbours.at(0).hints.size() == 32);

    std::vector<names> answers(8);
    parallel_for(
        8,
        [&](std::size_t at) {
          workload edited = subject;
          edited.source += "// " + std::to_string(at / 2);
          answers[at] = ids_of(finder.lookup(edited));
        },
        4);
    CHECK(answers == std::vector(8, ids_of(found)));
  }

  TEST_CASE("nearest without a corpus says how to get one") {
    arm_setup setup;
    auto const message = testing::error_of([&] { nearest<>().set_up(setup); });
    CHECK_MENTIONS(message, "--corpus DIR");
    CHECK_MENTIONS(message, "tourney corpus build");
    CHECK(open_corpus({}) == nullptr);
  }

  TEST_CASE("a study never sees the workload under test, in any mix of disguises") {
    auto const shaped = [](int rows, int cols) {
      landscape recorded = bowl(rows, 3, 1);
      recorded.workload.shape.push_back({"cols", cols});
      return recorded;
    };
    workload const subject = shaped(1024, 96).workload;
    for (unsigned disguises = 0; disguises < 256; ++disguises) {
      CAPTURE(disguises);
      landscape own = shaped(1024, 96);
      workload& as = own.workload;
      if (disguises & 1U) as.source += "\n// edited\nint unused;";
      if (disguises & 2U) as.id = as.family = "dish";
      if (disguises & 4U) as.gpu = "NVIDIA H200";
      if (disguises & 8U) as.types = "float";
      if (disguises & 16U) as.shape[0].name = "height";
      if (disguises & 32U) std::swap(as.shape[0], as.shape[1]);
      if (disguises & 64U) as.shape.push_back({"batch", 2});
      if (disguises & 128U) as.shape.clear();
      std::vector const held{own, shaped(96, 1024)};
      CHECK(ids_of(corpus_of(held)->lookup(subject, 3)) == names{"bowl-96"});
      CHECK(corpus_of(held, {.in_study = false})->lookup(subject, 3).neighbours.size() == 2);
    }
    auto const only_itself = corpus_of({shaped(1024, 96)});
    CHECK(only_itself->lookup(subject, 3).tier == 2);
    CHECK_FALSE(only_itself->exact_hit(subject));
  }

  TEST_CASE("outside a study only an unchanged workload is an exact hit") {
    auto const past = corpus_of({bowl(1024), bowl(512)}, {.in_study = false});
    workload subject = bowl(1024).workload;
    CHECK(subject.space.describe(past->exact_hit(subject).value().id) == "a=32 b=32 c=32");
    CHECK(past->lookup(subject, 3).tier == 0);
    CHECK(ids_of(past->lookup(subject, 3)) == names{"bowl-1024", "bowl-512"});

    SUBCASE("shape") { subject = bowl(1025).workload; }
    SUBCASE("types") { subject.types = "fp16"; }
    SUBCASE("source") { subject.source += ' '; }
    SUBCASE("GPU model") { subject.gpu = "NVIDIA H100 PCIe"; }
    SUBCASE("space") { subject = bowl(1024, 5).workload; }
    CHECK_FALSE(past->exact_hit(subject));
    retrieval const found = past->lookup(subject, 3);
    CHECK(found.tier == 1);
    CHECK(found.neighbours.at(0).gpu == "NVIDIA H100 80GB HBM3");
  }

  TEST_CASE("another GPU family gives hints only on request, and after this one") {
    landscape ampere = bowl(1000);
    ampere.workload.gpu = "NVIDIA A100-SXM4-80GB";
    workload const subject = bowl(1024).workload;
    CHECK(corpus_of({ampere})->lookup(subject, 3).tier == 2);
    auto const found = corpus_of({ampere, bowl(8)}, {.any_gpu = true})->lookup(subject, 3);
    CHECK(ids_of(found) == names{"bowl-8", "bowl-1000"});
    CHECK(found.neighbours.at(1).gpu == ampere.workload.gpu);

    CHECK(gpu_family("h100") == "Hopper");
    CHECK(gpu_family("NVIDIA GH200 480GB") == "Hopper");
    CHECK(gpu_family("rtx2080ti") == "Turing");
    CHECK(gpu_family("Quadro RTX 4000") == "Turing");
    CHECK(gpu_family("NVIDIA RTX 5000 Ada Generation") == "Ada");
    CHECK(gpu_family("NVIDIA L40S") == "Ada");
    CHECK(gpu_family("Acme X9") == gpu_family("acme-x9"));
    CHECK(gpu_family("Acme X9") != gpu_family("Acme X8"));
  }

  TEST_CASE("a shape takes one place, and a kernel's own family comes before its relatives") {
    landscape edited = bowl(512);
    edited.workload.source += ' ';
    landscape relative = bowl(1000);
    relative.workload.id = relative.workload.family = "dish";
    auto const found =
        corpus_of({bowl(512), edited, relative, bowl(8)})->lookup(bowl().workload, 3);
    CHECK(ids_of(found) == names{"bowl-512", "bowl-8", "dish"});
  }

  TEST_CASE("a config that is not valid here is mapped and marked, or left out") {
    auto const past = corpus_of({bowl(512)});
    workload subject = bowl().workload;
    auto const first_hint = [&] {
      hint const best = past->lookup(subject, 1).neighbours.at(0).hints.at(0);
      return subject.space.describe(best.id) + (best.mapped ? " mapped" : "");
    };
    SUBCASE("a rule") {
      subject.space = subspace(subject.space, [](auto row) { return row[0] <= 3; });
      CHECK(first_hint() == "a=8 b=32 c=32 mapped");
    }
    SUBCASE("a value that is gone") {
      auto knobs = subject.space.knobs();
      knobs[0].values[5] = {knob_value::kind::number, 24, "24"};
      subject.space = search_space(knobs, {4, 5, 5, 5, 5, 5, 6, 5, 5});
      CHECK(first_hint() == "a=24 b=32 c=32 mapped");
    }
    SUBCASE("a new knob takes its default") {
      subject.space = with_knobs_named(subject.space, {"d"});
      CHECK(first_hint() == "d=1 b=32 c=32 mapped");
    }
    SUBCASE("too few knobs in common") {
      subject.space = with_knobs_named(subject.space, {"d", "e"});
      CHECK(past->lookup(subject, 1).tier == 2);
    }
    SUBCASE("nothing of it is left") {
      subject = bowl(1024, 2).workload;
      CHECK(past->lookup(subject, 1).tier == 2);
    }
  }

  TEST_CASE("hints are distinct and valid, and unmarked ones are true, in random spaces") {
    landscape const whole = bowl(512);
    auto const past = corpus_of({whole});
    random_stream random(5);
    for (int trial = 0; trial < 40; ++trial) {
      workload subject = bowl().workload;
      subject.space = subspace(subject.space, [&](auto) { return random.below(4) == 0; });
      auto const hints = past->lookup(subject, 1).neighbours.at(0).hints;
      for (hint const& each : hints) {
        REQUIRE(each.id < subject.space.size());
        CHECK(std::count_if(hints.begin(), hints.end(), [&](hint h) { return h.id == each.id; }) ==
              1);
        config const there = whole.workload.space.find(subject.space.levels(each.id)).value();
        CHECK((each.mapped || whole.results[there].us == each.us));
      }
    }
  }

  TEST_CASE("a later sweep replaces what it measured again, failures included") {
    landscape later = bowl(1024, 8, 2);
    later.results[later.optimum().value()].status = outcome::wrong;
    corpus_contents const contents =
        contents_of({bowl()}, {{later.workload, observations_of(later), "later"}});
    REQUIRE(contents.workloads.size() == 1);
    auto const& results = contents.workloads[0].results;
    CHECK(results.size() == 32);
    CHECK(results[0] == past_result{"[2,4,4]", 11, "later"});
    CHECK(std::all_of(results.begin(), results.end(), [](auto& r) { return r.origin == "later"; }));
  }

  TEST_CASE("a campaign gives medians, prefers fresh times, and drops what ever failed") {
    auto const text = [](int a) { return R"({"a":)" + std::to_string(a) + R"(,"b":32,"c":32})"; };
    auto const run_of = [&](std::vector<std::pair<int, double>> const& times, int winner) {
      run_record record{};
      record.workload = "bowl-1024";
      for (auto const& [a, us] : times) {
        record.attempts.push_back(
            {"", text(a), us > 0 ? outcome::measured : outcome::crashed, us, 0, "", {}});
      }
      record.attempts.push_back({"", "", outcome::invalid, {}, 0, "", {}});
      record.attempts.push_back({"", text(1), outcome::duplicate, {}, 0, "", {}});
      record.selected_config = text(winner);
      return record;
    };
    std::vector runs{run_of({{1, 4}, {2, 1}, {4, 2}}, 2), run_of({{1, 5}, {4, 0}, {32, 1}}, 32),
                     run_of({{1, 90}, {2, 1}}, 2)};
    runs[0].correct = runs[2].correct = true;
    runs[0].selected_us = 6;
    runs[2].selected_us = 8;
    ledger_reader reader;
    for (auto const& record : runs) reader.add(record);

    corpus_contents const contents =
        contents_of({bowl()}, {std::move(reader).finish(bowl().workload, "later")});
    CHECK(contents.kernels.size() == 1);
    REQUIRE(contents.workloads.size() == 1);
    auto const& results = contents.workloads[0].results;
    CHECK(results.at(0) == past_result{"[1,32,32]", 5, "later"});
    CHECK(results.at(1) == past_result{"[2,32,32]", 7, "later"});
    CHECK(results.at(2).us == 11);  // The sweep's best failed its second check.
  }
}
