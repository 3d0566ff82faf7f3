#include "helpers/scripted_program.hpp"
#include "tourney/records/range_record.hpp"
#include "tourney/tune/cover.hpp"
#include "tourney/tune/learning.hpp"
#include "tourney/tune/shape_range.hpp"

namespace {

using namespace tourney::detail;
using namespace testing;

struct range_store {
  [[nodiscard]] words tune(words const& more, std::string const& flaw = "") const {
    return with({"env", "SCRIPTED_FLAW=" + flaw},
                with(study({"tune", "--store", folder / "store"}), more));
  }
  [[nodiscard]] words export_header(words const& more = {}) const {
    return with(study({"export", "--store", folder / "store", "--out", header}), more);
  }

  temporary_folder folder;
  fs::path header = folder / "tuned.cuh";
  fs::path stored = folder / "store/Scripted_GPU/time/ranges/toy.json";
  words small{"--range", "size=40:43", "--seconds", "600"};
};

/// Of three configs with tiles of 64, 128 and 256 along both dimensions.
dispatch_evidence evidence_with(double (*cost)(double tile, extents const& shape)) {
  dispatch_evidence evidence{id_pattern("a-{m}x{n}"), 108, {{64}, {128}, {256}}};
  auto const drawn = draw_shapes({{200, 6000}, {200, 6000}}, evidence.pattern);
  for (std::size_t at = 0; at < 150; ++at) {
    evidence.shapes.push_back(drawn[at].size);
    auto& row = evidence.cost.emplace_back();
    for (auto const& numbers : evidence.numbers) row.push_back(cost(numbers[0], drawn[at].size));
    evidence.best.push_back(*std::min_element(row.begin(), row.end()));
  }
  return evidence;
}

TEST_SUITE("tune") {
  TEST_CASE("a dispatch learns waves from the number of multiprocessors") {
    auto evidence = evidence_with([](double tile, extents const& shape) {
      double const blocks = std::ceil(double(shape[0]) / tile) * std::ceil(double(shape[1]) / tile);
      return std::ceil(blocks / 108) * std::pow(tile, 1.8);
    });
    double const knowing = learn_dispatch(evidence).held_out.value().mean;
    CHECK(knowing < 1.005);
    evidence.multiprocessors = 0;
    CHECK(learn_dispatch(evidence).held_out.value().mean > knowing + 0.005);
  }

  TEST_CASE("a dispatch learns waves of clusters that leave multiprocessors idle") {
    auto evidence = evidence_with([](double tile, extents const& shape) {
      double const blocks = std::ceil(double(shape[0]) / tile) * std::ceil(double(shape[1]) / tile);
      return std::ceil(blocks / 25) * std::pow(tile, 1.9);
    });
    double const knowing = learn_dispatch(evidence).held_out.value().mean;
    evidence.multiprocessors = 128;  // Its clusters are more than 25.
    CHECK(learn_dispatch(evidence).held_out.value().mean > knowing + 0.003);
  }

  TEST_CASE("a dispatch learns divisibility, and passes over what cannot run") {
    auto const learned = learn_dispatch(evidence_with([](double tile, extents const& shape) {
      if (tile == 256) return shape[0] < 1000 ? HUGE_VAL : 0.9;
      return tile == 64 ? 1.3 : shape[1] % 8 == 0 ? 1.0 : 2.0;
    }));
    CHECK(learned.held_out.value().worst == 1);
    CHECK(learned.order == std::vector<std::size_t>{0, 1, 2});  // The last runs on too few.
  }

  TEST_CASE("the held-out loss does not flatter a fit to noise") {
    auto const learned = learn_dispatch(evidence_with([](double tile, extents const& shape) {
      return 1 + tourney::random_stream(shape[0] << 32 | shape[1] << 10 | int(tile)).uniform();
    }));
    CHECK(learned.held_out.value().mean > 1.12);  // A blind choice loses 1.19.
  }

  TEST_CASE("a cover keeps to its variants, follows the weights, and first serves every shape") {
    std::vector<tourney::point> const variants{{0}, {0}, {1}, {2}};
    cost_table const cost{{1, 2, 3, 3}, {2, 1, 3, 3}, {3, 3, 1, HUGE_VAL}};
    CHECK(cover(cost, {1, 1, 1}, variants, {}, 1) == std::vector<std::size_t>{0, 1});
    CHECK(cover(cost, {1, 1, 9}, variants, {}, 1) == std::vector<std::size_t>{2});
    CHECK(cover(cost, {1, 1, 1}, variants, {{2}}, 1) == std::vector<std::size_t>{3});
    CHECK(cover({{1, 9}, {HUGE_VAL, 9}}, {99, 1}, {{0}, {1}}, {}, 1) ==
          std::vector<std::size_t>{1});
  }

  TEST_CASE("a cover does not spend a variant on a compromise that two others make needless") {
    cost_table const cost{{1.2, 1, 2}, {1.2, 2, 1}};
    CHECK(cover(cost, {1, 1}, {{0}, {1}, {2}}, {}, 2) == std::vector<std::size_t>{1, 2});
  }

  TEST_CASE("drawn shapes keep to their bounds and steps, and some are odd") {
    int odd = 0;
    for (auto const& [size, count] :
         draw_shapes({{3, 999}, {48, 1000, 24}}, id_pattern("a-{m}x{n}"))) {
      REQUIRE((size[0] >= 3 && size[0] <= 999 && size[1] >= 48 && size[1] <= 1000 &&
               size[1] % 24 == 0));
      odd += int(size[0] % 2);
    }
    CHECK(odd > 100);
  }

  TEST_CASE_FIXTURE(range_store, "a range is stored, and exported beside tuned shapes") {
    CHECK_MENTIONS(succeed(tune(small)),
                   "4 shapes searched and 4 measured; 2 configs of 2 variants");
    CHECK_MENTIONS(succeed(tune(small)), "(stored)");
    succeed(tune({"toy-2"}));
    CHECK_MENTIONS(succeed(export_header()), "The default loses 20.0%");
    CHECK_MENTIONS(read_file(header), "{{2, 1}, 0, {.unroll = 1");
    CHECK_MENTIONS(read_file(header), "general[] = {\n      {1, {.unroll = 3");
    succeed(export_header({"--max-variants", "2"}));
    CHECK(read_file(header).find(".tile = 8") == std::string::npos);

    words edited = export_header();
    edited[0] = program("scripted_study_edited");
    CHECK_MENTIONS(refusal(edited), "its winner is now wrong");
    publish(stored, "{}");
    CHECK_MENTIONS(refusal(tune(small)), "Remove it, and tune that range again");
  }

  TEST_CASE_FIXTURE(range_store, "a range that was replaced comes back without a measurement") {
    words const other{"--range", "size=64", "--seconds", "600"};
    succeed(tune(small));
    auto const first = read_file(stored);
    succeed(tune(other));
    CHECK(read_range(stored).shapes.size() == 1);
    CHECK_MENTIONS(succeed(tune(small)), "(stored)");
    CHECK(read_file(stored) == first);
    CHECK_MENTIONS(succeed(tune(other)), "(stored)");
  }

  TEST_CASE_FIXTURE(range_store, "a range ships no config that fails as a winner") {
    succeed(tune({"--range", "size=40", "--attempts", "99"}, "peak"));
    succeed(export_header());
    CHECK(read_file(header).find(".tile = 8") == std::string::npos);
  }

  TEST_CASE_FIXTURE(range_store, "a range refuses a check that is too weak to fail") {
    CHECK_MENTIONS(refusal(tune(small, "weak_check")), "the check passes a result with zeros");
    CHECK_FALSE(fs::exists(stored));
  }

  TEST_CASE_FIXTURE(range_store, "a range's search is stored only if it met a fault") {
    fs::path const shelf = folder / "store/range_searches/Scripted_GPU/time";
    succeed(tune(small));
    CHECK_FALSE(fs::exists(shelf / "toy-40.json"));
    succeed(tune({"--range", "size=64,faults=2", "--attempts", "99", "--candidate-seconds", "1"}));
    CHECK_MENTIONS(read_file(shelf / "toy-64f2.json"), "y[3] is 0, not 1");
  }

  TEST_CASE_FIXTURE(range_store, "a trace is covered by its counts, past shapes that cannot run") {
    publish(folder / "trace.csv", "size,count\n300,1\n8,2\n2000000,5\n8,900\n64,0\n");
    CHECK_MENTIONS(succeed(tune({"--trace", folder / "trace.csv", "--seconds", "600"})),
                   "2 measured");
    auto const range = read_range(stored);
    CHECK(range.shapes.at(0).workload == "toy-8");
    CHECK(range.shapes[0].weight == 902 * range.shapes[0].best);
    publish(folder / "trace.csv", "size,count\n8,-1\n");
    CHECK_MENTIONS(refusal(tune({"--trace", folder / "trace.csv"})), "line 2");
  }

  TEST_CASE_FIXTURE(range_store, "bad bounds are refused") {
    for (char const* bad : {"size=9:8", "size=0:8", "size", "size=1:2:0", "size=1:2:3:4",
                            "size=1:", "size=8k", "size=1:9999999999"})
      CHECK_MENTIONS(refusal(tune({"--range", bad})), "LEAST:MOST");
    CHECK_MENTIONS(refusal(tune({"--range", "sise=8"})), "It has size, faults");
    CHECK_MENTIONS(refusal(tune({"--range", "faults=1"})), "needs bounds for size");
    CHECK_MENTIONS(refusal(tune({"--range", "size=8,size=9"})), "twice");
    CHECK_MENTIONS(refusal(tune({"--range", "size=8,faults=4"})), "the rules refuse all");
  }

  TEST_CASE_FIXTURE(range_store, "without a range, shapes unlike the tuned ones get the default") {
    succeed(tune({"toy-300"}));
    succeed(export_header());
    CHECK_MENTIONS(read_file(header), "general[] = {\n      {1, {.unroll = 1");
  }
}

}  // namespace
