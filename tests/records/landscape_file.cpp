#include "tourney/records/landscape_file.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "helpers/bowl.hpp"
#include "helpers/errors.hpp"
#include "helpers/public_data.hpp"
#include "helpers/temporary_folder.hpp"
#include "tourney/search/json.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

landscape read_text(std::string const& text, std::string const& name = "saxpy.v2.json") {
  testing::temporary_folder const folder;
  publish(folder / name, text, durability::cached);
  return read_landscape(folder / name);
}

std::string refusal_of(std::string const& text) {
  return testing::error_of([&] { read_text(text); });
}

/// Knobs of every kind with values out of order, and every outcome that a sweep can record.
landscape awkward() {
  using kind = knob_value::kind;
  std::vector<knob_info> const knobs{
      {"tile", "Rows \"per\" block", {{kind::number, 64, "64"}, {kind::number, 0.5, "0.50"}}, true},
      {"online", "", {{kind::boolean, 1, "true"}, {kind::boolean, 0, "false"}}, false},
      {"order", "", {{kind::name, 0, "rows"}, {kind::name, 1, "NaN"}}, true}};
  auto recorded = testing::bowl();
  recorded.workload.rules = {"tile ≤ 64"};
  recorded.workload.shape = {{"rows", 1LL << 40}, {"cols", 3}};
  std::vector<level> table;
  recorded.results.clear();
  for (int const row : {5, 2, 6, 0, 3, 1, 4}) {
    for (int const bit : {0, 1, 2}) table.push_back(static_cast<level>(row >> bit & 1));
    recorded.results.push_back({static_cast<outcome>(row), row == 0 ? 10.0 / 3 : 0, row, row / 7.0,
                                row / 1e3, row == 0 ? "" : "line\nbreak"});
  }
  recorded.workload.space = search_space(knobs, table, std::vector<level>{1, 1, 0});
  recorded.timing = "cold L2";
  recorded.toolkit = "CUDA 13.0";
  return recorded;
}

void check_same(landscape const& read, landscape const& written) {
  auto const& space = written.workload.space;
  CHECK(encode(read.workload) == encode(written.workload));
  CHECK(knobs_json(read.workload.space) == knobs_json(space));
  CHECK(read.workload.space.default_config() == space.default_config());
  CHECK(std::tie(read.timing, read.toolkit, read.has_costs) ==
        std::tie(written.timing, written.toolkit, written.has_costs));
  REQUIRE(read.results.size() == space.size());
  auto const fields = [](measurement const& m) {
    return std::tie(m.status, m.us, m.samples, m.spread, m.cost_seconds, m.message);
  };
  for (config id = 0; id < space.size(); ++id) {
    CHECK(read.workload.space.describe(id) == space.describe(id));
    CHECK(fields(read.results[id]) == fields(written.results[id]));
  }
}

std::string const open_cache = R"({"device_name": "A100", "kernel_name": "axpy",
  "problem_size": [64, "n"], "tune_params_keys": ["block", "type"], "objective": "GB/s", "cache": {
  "128,half": {"block": 128, "type": "half", "time": 2.5, "times": [2, 2.5, 4], "GB/s": 9,
               "power": NaN, "compile_time": 900, "benchmark_time": 100, "strategy_time": 77},
  "64,half": {"block": 64, "type": "half", "GB/s": "CompilationFailedConfig", "low": -Infinity},
  "32,float": {"block": 32, "type": "float", "time": 1e20})";

std::string t4_entry(int block, std::string const& value, std::string const& unit = "",
                     std::string const& invalidity = "correct") {
  return fmt::format(R"({{"configuration": {{"block": {}}}, "objectives": ["span"],
    "times": {{"compilation_time": 30, "runtimes": [4, 6]}}, "invalidity": "{}", "correctness": 1,
    "measurements": [{{"name": "time", "value": 1}}, {{"name": "span", "value": {}, "unit": "{}"}}]}})",
                     block, invalidity, value, unit);
}

}  // namespace

TEST_SUITE("records") {
  TEST_CASE("a landscape survives a round trip, whatever its file is called") {
    testing::temporary_folder const folder;
    auto written = awkward();
    write_landscape(folder / "other.t4.json.gz", written);
    check_same(read_landscape(folder / "other.t4.json.gz"), written);

    written.has_costs = false;
    for (auto& result : written.results) result.cost_seconds = 0;
    write_landscape(folder / "free.json", written);
    check_same(read_landscape(folder / "free.json"), written);
  }

  TEST_CASE("the stored sample opens") {
    check_same(read_landscape(TOURNEY_SOURCE_DIR "/tests/samples/landscape.t4.json"), awkward());
  }

  TEST_CASE("our files are T4 results to a reader that knows nothing of ours") {
    testing::temporary_folder const folder;
    write_landscape(folder / "ours.json", awkward());
    json plain = json::parse(read_file(folder / "ours.json"));
    plain.erase("tourney");
    for (auto const& entry : plain["results"]) {
      CHECK((entry["configuration"].is_object() && entry["times"].is_object()));
      CHECK(entry["correctness"].is_number());
      CHECK_MENTIONS(" timeout compile runtime correctness constraints correct ",
                     " " + entry["invalidity"].get<std::string>() + " ");
    }
    auto const read = read_text(plain.dump());
    CHECK(read.optimum() == 3);
    CHECK(read.results[3].us == 10.0 / 3);
    CHECK(read.results[0].cost_seconds == doctest::Approx(0.005));
  }

  TEST_CASE("a Kernel Tuner cache reads the same, finished or interrupted") {
    auto const whole = read_text(open_cache + "}\n}");
    CHECK(whole.workload.id == "saxpy");
    CHECK(whole.workload.family == "axpy");
    CHECK(whole.workload.gpu == "A100");
    CHECK(whole.workload.space.describe(0) == "block=128 type=half");
    CHECK(whole.workload.space.levels(0)[0] == 2);
    CHECK(!whole.workload.space.default_config());
    CHECK(whole.results[0].us == 2500);
    CHECK(whole.results[0].spread == doctest::Approx(0.2));
    CHECK(whole.results[0].cost_seconds == doctest::Approx(1));
    CHECK(whole.results[1].status == outcome::not_launched);
    CHECK(!whole.results[2].ok());
    for (char const* end : {"", ",", ",\r\n"}) check_same(read_text(open_cache + end), whole);
    check_same(read_text("\xEF\xBB\xBF" + open_cache, "saxpy.json.gz"), whole);
  }

  TEST_CASE("T4 times take their own unit, or else the file's") {
    auto const ktt = read_text(R"({"results": [)" + t4_entry(1, "0", "", "compile") + "," +
                               t4_entry(2, "5", "Microseconds") + "]}");
    CHECK(ktt.results[0].status == outcome::not_launched);
    CHECK(ktt.results[0].cost_seconds * 1e6 == doctest::Approx(40));
    CHECK(ktt.results[1].us == 5);

    auto const late =
        read_text(R"({"results": [)" + t4_entry(1, "5") + "," + t4_entry(2, "5", "s") +
                  R"(], "metadata": {"timeunit": "miliseconds"}})");
    CHECK(late.results[0].us == 5e3);
    CHECK(late.results[1].us == 5e6);
    CHECK(late.results[1].cost_seconds == doctest::Approx(0.04));
  }

  TEST_CASE("a config listed twice counts once, with its first correct result") {
    auto const read =
        read_text(R"({"results": [)" + t4_entry(1, R"("RuntimeFailedConfig")", "ms", "runtime") +
                  "," + t4_entry(1, "5", "ms") + "," + t4_entry(1, "4", "ms") + "]}");
    REQUIRE(read.workload.space.size() == 1);
    CHECK(read.results[0].us == 5e3);
  }

  TEST_CASE("a file without costs says so") {
    CHECK(!read_text(R"({"cache": {"1": {"a": 1, "time": 2}}, "tune_params_keys": ["a"]})")
               .has_costs);
  }

  TEST_CASE("a bad file is refused with its cause") {
    auto const t4 = [](std::string const& entries) { return R"({"results": [)" + entries + "]}"; };
    CHECK_MENTIONS(refusal_of(" \n"), "saxpy.v2.json: it is empty");
    CHECK_MENTIONS(refusal_of("block,time\n1,2\n"), "another format");
    CHECK_MENTIONS(refusal_of("[1, 2]"), "another format");
    CHECK_MENTIONS(refusal_of(R"({"Results": []})"), "another format");
    CHECK_MENTIONS(refusal_of(std::string(100, '[')), "nests deeper");
    std::string flood = "[0";
    while (flood.size() < 2'100'000) flood += ",0";
    CHECK_MENTIONS(refusal_of(flood), "over 1000000 values");
    CHECK_MENTIONS(refusal_of(t4("")), "no good config");
    CHECK_MENTIONS(refusal_of(t4(t4_entry(1, "1", "ms", "timeout"))), "no good config");
    CHECK_MENTIONS(refusal_of(t4(t4_entry(1, "1"))), "no unit");
    CHECK_MENTIONS(refusal_of(t4(t4_entry(1, "1", "J"))), "not a unit of time");
    CHECK_MENTIONS(refusal_of(t4(t4_entry(1, "1", "ms") + ", 7")), "entry 2 is damaged");
    CHECK_MENTIONS(refusal_of(R"({"tourney": {"format": "tourney landscape", "version": 2}})"),
                   "upgrade");
    CHECK_MENTIONS(refusal_of(open_cache.substr(0, open_cache.size() - 3)), "cut short");
    auto const whole = t4(t4_entry(1, "1.5", "ms"));
    for (std::size_t size = 1; size < whole.size(); size += 3) {
      CHECK_MENTIONS(refusal_of(whole.substr(0, size)), "cut short");
    }
  }

  PUBLIC_DATA_CASE("landscapes: the public ones have their published sizes and optima",
                   "landscapes") {
    fs::path const folder = TOURNEY_SHARED_DIR "/landscapes";
    auto const check = [&](char const* name, std::size_t configs, int failed, double ms) {
      auto const read = read_landscape(folder / name);
      CHECK(read.results.size() == configs);
      CHECK(std::count_if(read.results.begin(), read.results.end(),
                          [](measurement const& result) { return !result.ok(); }) == failed);
      CHECK(read.results[*read.optimum()].us == doctest::Approx(ms * 1e3));
      CHECK(read.has_costs);
    };
    check("convolution_rtx2080ti.cache.json.gz", 6768, 1512, 0.706112);
    check("coulomb_rtx2080ti.t4.json.gz", 210, 0, 0.769696);
    check("pnpoly_rtx3090.t4.json.gz", 4092, 330, 7.224192);
  }
}
