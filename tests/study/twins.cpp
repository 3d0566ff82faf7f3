#include "helpers/errors.hpp"
#include "helpers/temporary_folder.hpp"
#include "tourney/study/replay.hpp"
#include "tourney/support/json.hpp"

namespace {

using namespace tourney::detail;

/// Other tuners' files of twelve configs, whose times a `seed` decides.
struct tuners_files {
  static double ms(int seed, int tile) { return 1 + (tile * 5 + seed) % 12 / 7.0; }

  void cache(std::string const& name, int seed, int configs = 12) const {
    json entries = json::object();
    for (int tile = 0; tile < configs; ++tile) {
      entries[std::to_string(tile)] = {{"fixed", 1}, {"tile", tile}, {"time", ms(seed, tile)}};
    }
    json const file{{"kernel_name", "stencil"},
                    {"tune_params_keys", json::array({"fixed", "tile"})},
                    {"objective", "time"},
                    {"cache", entries}};
    publish(folder / name, to_text(file), durability::cached);
  }

  /// In another order and unit, rounded, and without the knob that never changes.
  void t4(std::string const& name, int seed) const {
    json results = json::array();
    for (int tile = 11; tile >= 0; --tile) {
      json const time{
          {"name", "time"}, {"value", static_cast<float>(1e3 * ms(seed, tile))}, {"unit", "us"}};
      results.push_back({{"configuration", {{"tile", tile}}},
                         {"invalidity", "correct"},
                         {"objectives", json::array({"time"})},
                         {"measurements", json::array({time})}});
    }
    publish(folder / name, to_text({{"results", results}}), durability::cached);
  }

  [[nodiscard]] std::string replayed() const {
    std::string ids;
    for (auto const& place : replayed_venues({folder.path()})) ids += place.subject.id + ' ';
    return ids;
  }

  testing::temporary_folder folder;
};

TEST_SUITE("study") {
  TEST_CASE_FIXTURE(tuners_files, "equal data counts once, as the file that names its kernel") {
    t4("a.json", 0);
    cache("b.json", 0);
    cache("c.json", 0);
    t4("b.t4.json", 0);
    CHECK(replayed() == "b ");
  }

  TEST_CASE_FIXTURE(tuners_files, "an interrupted copy gives way to the whole") {
    cache("a.json", 0, 5);
    t4("b.json", 0);
    CHECK(replayed() == "b ");
  }

  TEST_CASE_FIXTURE(tuners_files, "the same times on other configs are other data") {
    cache("a.json", 0);
    cache("b.json", 1);
    t4("c.json", 2);
    CHECK(replayed() == "a b c ");
    t4("a.t4.json", 3);
    CHECK_MENTIONS(testing::error_of([&] { return replayed(); }), "a second landscape of a");
  }
}

}  // namespace
