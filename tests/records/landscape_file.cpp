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

std::string t4_of(std::string const& entries) {
  return R"({"metadata": {"timeunit": "ms"}, "results": [)" + entries + "]}";
}

/// A correct result of 2 ms, with the keys of `changes` in place of its own.
std::string t4_with(std::string const& changes) {
  json entry = json::parse(R"({"configuration": {"block": 1}, "invalidity": "correct",
    "correctness": 1, "times": {}, "measurements": [{"name": "time", "value": 2}]})");
  entry.update(json::parse("{" + changes + "}"));
  return entry.dump();
}

std::string cache_of(std::string const& entries) {
  return R"({"tune_params_keys": ["a"], "objective": ["J", "GB/s"], "cache": {)" + entries;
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

  TEST_CASE("the stored samples open") {
    for (char const* name : {"landscape.t4.json", "landscape-2.t4.json"}) {
      check_same(read_landscape(fs::path(TOURNEY_SOURCE_DIR "/tests/samples") / name), awkward());
    }
  }

  TEST_CASE("a sweep's file is plain, unless it is already there gzipped") {
    testing::temporary_folder const folder;
    CHECK(landscape_path(folder.path(), "a-1") == folder / "a-1.t4.json");
    write_landscape(folder / "a-1.t4.json.gz", awkward());
    CHECK(landscape_path(folder.path(), "a-1") == folder / "a-1.t4.json.gz");
  }

  TEST_CASE("our files start with a correct result, and each part of T4's times adds to the cost") {
    testing::temporary_folder const folder;
    auto written = awkward();
    written.results[3] = {.us = 40, .cost_seconds = 0.001};
    write_landscape(folder / "ours.json", written);
    json const results = json::parse(read_file(folder / "ours.json"))["results"];
    CHECK(results[0]["times"] == json::parse(R"({"compilation": 0, "runtimes": [40],
      "framework": 960, "search_algorithm": 0, "validation": 0})"));
    CHECK(results[1]["times"] == json::parse(R"({"compilation": 0, "runtimes": [],
      "framework": 5000, "search_algorithm": 0, "validation": 0})"));
  }

  TEST_CASE("T4's word for a config that was not launched says who refused it") {
    testing::temporary_folder const folder;
    auto written = awkward();
    written.results[0] = {.us = 40};
    written.results[1] = failure(outcome::not_launched, std::string(compile_refusal) + "error");
    written.results[2] = failure(outcome::not_launched, "launching the kernel: too many resources");
    write_landscape(folder / "ours.json", written);
    json const results = json::parse(read_file(folder / "ours.json"))["results"];
    CHECK(results[1]["invalidity"] == "compile");
    CHECK(results[2]["invalidity"] == "runtime");
    check_same(read_landscape(folder / "ours.json"), written);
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
    CHECK(read.optimum() == 0);
    CHECK(read.results[0].us == 10.0 / 3);
    CHECK(read.results[1].cost_seconds == doctest::Approx(0.005));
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
        read_text(R"({"results": [)" + t4_entry(1, "5", "s") + "," + t4_entry(2, "5") +
                  R"(], "metadata": {"timeunit": "miliseconds"}})");
    CHECK(late.results[0].us == 5e6);
    CHECK(late.results[1].us == 5e3);
    CHECK(late.results[1].cost_seconds == doctest::Approx(0.04));
  }

  TEST_CASE("a cache may list its objectives, and name a failure under any key") {
    auto const read = read_text(cache_of(R"("1": {"a": 1, "time": 3, "J": 1, "GB/s": 2},
      "2": {"a": 2, "time": "2", "J": 5, "GB/s": 3},
      "3": {"a": 3, "__error__": "RuntimeFailedConfig", "compile_time": 7},
      "4": {"a": 4, "time": 1, "__error__": "CompilationFailedConfig"},
      "5": {"a": 5, "time": 1, "J": "InvalidConfig"},)"));
    CHECK(read.optimum() == 1);
    CHECK(read.results[1].us == 2000);
    CHECK(read.results[2].status == outcome::crashed);
    CHECK(read.results[2].cost_seconds == doctest::Approx(0.007));
    CHECK(read.results[3].status == outcome::not_launched);
    CHECK(read.results[4].status == outcome::not_launched);
  }

  TEST_CASE("only what a T4 file says is a time is minimised") {
    auto const tuned_for = [](char const* name, char const* unit, char const* time,
                              char const* runtimes) {
      return t4_of(t4_with(fmt::format(R"("objectives": ["{0}"], "times": {{"runtimes": [{3}]}},
        "measurements": [{{"name": "{0}", "value": 9, "unit": "{1}"}}{2}])",
                                       name, unit, time, runtimes)));
    };
    char const* const time = R"(, {"name": "time", "value": 2, "unit": "ms"})";
    for (auto const& [name, unit] : {std::pair("energy", ""), std::pair("energy", "J"),
                                     std::pair("speedup", ""), std::pair("rate", "GB/s")}) {
      CHECK(read_text(tuned_for(name, unit, time, "3, 5")).results[0].us == 2000);
      CHECK(read_text(tuned_for(name, unit, "", "3, 5")).results[0].us == 4000);
      CHECK_MENTIONS(refusal_of(tuned_for(name, unit, "", "")), "it holds no time");
    }
    CHECK(read_text(tuned_for("timesteps_per_joule", "ms", time, "")).results[0].us == 2000);
    CHECK(read_text(tuned_for("latency", "us", time, "")).results[0].us == 9);
    // One file never mixes two measurements.
    CHECK_MENTIONS(refusal_of(t4_of(t4_entry(2, "5", "ms") + "," + t4_with(""))),
                   "entry 2 is damaged: it is correct, and has no measurement \"span\"");
  }

  TEST_CASE("values in quotes read as they do without") {
    auto const file = [](std::string const& quote) {
      std::string entries;
      for (char const* block : {"128", "-4", "16", "0.500000"}) {
        entries += entries.empty() ? "" : ",";
        entries += t4_with(fmt::format(
            R"("configuration": {{"block": {0}{1}{0}, "pad": {0}true{0}, "type": "007"}},
            "times": {{"compilation": {0}30{0}, "runtimes": [{0}2{0}, {0}3{0}]}},
            "measurements": [{{"name": "time", "value": {0}2.5{0}}}])",
            quote, block));
      }
      return read_text(t4_of(entries));
    };
    check_same(file("\""), file(""));
    CHECK(file("\"").workload.space.describe(3) == "block=0.5 pad=true type=007");
    CHECK(read_text(t4_of(t4_with(R"("configuration": {"v": "1.1"})") + "," +
                          t4_with(R"("configuration": {"v": "1.10"})")))
              .results.size() == 2);
    for (std::string const time : {"\"2,5\"", "\"3 ms\"", "[2]", "true"}) {
      CHECK_MENTIONS(refusal_of(cache_of(R"("1": {"a": 1, "time": )" + time + "}")),
                     "must be a plain number");
    }
  }

  TEST_CASE("KTT's compile time counts once, whichever of its writers made the file") {
    auto const cost_ms = [](std::string const& times) {
      auto const entry = t4_with(R"("times": {"runtimes": [2], "validation": 10,
        "search_algorithm": 3, )" +
                                 times + "}");
      return read_text(t4_of(entry)).results[0].cost_seconds * 1e3;
    };
    std::string const parts = R"("data": 40, "profiling_runs": 0, "profiling_overhead": 0,
      "kernel_overhead": 500, )";
    CHECK(cost_ms(R"("compilation_time": 500, "framework": 40)") == doctest::Approx(552));
    CHECK(cost_ms(parts + R"("compilation": 500, "framework": 540)") == doctest::Approx(552));
    CHECK(cost_ms(parts + R"("compilation_time": 500, "framework": 553)") == doctest::Approx(552));
    CHECK(cost_ms(R"("data": 40, "profiling_runs": 100, "kernel_overhead": 0, "compilation": 500,
      "framework": 140)") == doctest::Approx(652));
  }

  TEST_CASE("a config that is listed as failed anywhere has failed") {
    std::string const slow = t4_with(R"("configuration": {"block": 2},
      "measurements": [{"name": "time", "value": 5}])");
    for (char const* fault :
         {R"("invalidity": "runtime")", R"("invalidity": "timeout")", R"("correctness": 0)",
          R"("correctness": false)", R"("correctness": "0")",
          R"("invalidity": "correctness", "configuration": {"block": "1"})",
          R"("invalidity": "compile", "configuration": {"block": 1.0})",
          R"("measurements": [{"name": "time", "value": 1},
                              {"name": "__error__", "value": "RuntimeFailedConfig"}])"}) {
      INFO(fault);
      for (auto const& both :
           {t4_with("") + "," + t4_with(fault), t4_with(fault) + "," + t4_with("")}) {
        auto const read = read_text(t4_of(fmt::format("{},{}", both, slow)));
        CHECK(read.results.size() == 2);
        CHECK(read.optimum() == 1);
      }
    }
    CHECK(read_text(cache_of(R"("1": {"a": 1, "time": 1}, "2": {"a": 2, "time": 2},
      "1": {"a": 1, "__error__": "RuntimeFailedConfig"})"))
              .optimum() == 1);

    testing::temporary_folder const folder;
    write_landscape(folder / "ours.json", awkward());
    json ours = json::parse(read_file(folder / "ours.json"));
    ours["results"][0]["correctness"] = 0;
    CHECK_MENTIONS(refusal_of(ours.dump()), "no good config");
    ours["results"].push_back(ours["results"][0]);
    CHECK_MENTIONS(refusal_of(ours.dump()), "twice");
    ours["tourney"]["first"] = 8;
    CHECK_MENTIONS(refusal_of(ours.dump()), "results are missing");
  }

  TEST_CASE("a correct config listed twice counts once, with its first result") {
    auto const read = read_text(t4_of(t4_entry(1, "5", "ms") + "," + t4_entry(1, "4", "ms")));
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
    CHECK_MENTIONS(
        refusal_of(t4(t4_with(R"("measurements": [{"name": "time", "value": 1, "unit": "J"}])"))),
        "not a unit of time");
    CHECK_MENTIONS(refusal_of(cache_of(R"("1": {"a": 1, "J": 2})")), "it has no time");
    CHECK_MENTIONS(refusal_of("{\n\"device_name\": \"\xAE\"}"), "line 2 is not UTF-8");
    CHECK_MENTIONS(refusal_of(std::string("{\0}\0", 4)), "line 1 is not UTF-8");
    CHECK_MENTIONS(refusal_of(t4(t4_entry(1, "1", "ms") + ", 7")), "entry 2 is damaged");
    CHECK_MENTIONS(refusal_of(R"({"tourney": {"format": "tourney landscape", "version": 3}})"),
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

  PUBLIC_DATA_CASE("landscapes: odd files have their right optima", "odd-files") {
    for (char const* name : {"toy.cache.json", "quoted.t4.json", "energy.t4.json"}) {
      auto const read = read_landscape(fs::path(TOURNEY_SHARED_DIR "/odd-files") / name);
      CHECK(read.results.size() == 12);
      CHECK(read.results[*read.optimum()].us == 1000);
      CHECK(config_text(read.workload.space, *read.optimum()) == R"({"width":4,"depth":2})");
    }
  }
}
