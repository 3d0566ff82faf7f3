#include <thread>

#include "helpers/scripted_program.hpp"
#include "tourney/records/landscape_file.hpp"

namespace {

using namespace testing;

/// The number after a shape's t is a position in the enum `trick` of programs/sly_family.cuh.
std::string tune_sly(std::string const& shape, words const& more = {}) {
  temporary_folder const store;
  return succeed(
      with({program("faulty_study"), "tune", "sly-" + shape, "--store", store.path()}, more));
}

double value_in(std::string const& printed) {
  return std::stod(printed.substr(printed.find(": ") + 2));
}

constexpr char const* honest = R"({"how":"honest"})";

TEST_SUITE("gpu") {
  TEST_CASE(
      "on a GPU, each type is judged in its own precision, and each output by its own bound") {
    temporary_folder const folder;
    succeed({program("faulty_study"), "sweep", "--workloads", "typed", "--out", folder.path()});
    auto const swept = tourney::detail::read_landscape(folder / "typed-4096.t4.json");
    std::map<std::string, std::string> const messages{
        {"nothing", ""},
        {"order", ""},
        {"int32", "counts[77] is 16777216, not 16777217"},
        {"indices", "indices["},
        {"uint64", "sums[77]"},
        {"int8", "bytes[77]"},
        {"boolean", "signs[77]"},
        {"doubles", "precise["},
        {"e5m2", "coarse[77]"},
        {"own", "own[77]"},
        {"masked", "masked["},
        {"infinity", "masked[2]"},
        {"set", "other elements"}};
    for (tourney::config id = 0; id < swept.results.size(); ++id) {
      std::string const& what = swept.workload.space.value(id, 0).text;
      INFO(what, ": ", swept.results[id].message);
      CHECK(swept.results[id].ok() == messages.at(what).empty());
      CHECK_MENTIONS(swept.results[id].message, messages.at(what));
    }
  }

  TEST_CASE("on a GPU, a config that passes one check by a trick does not win") {
    for (auto const& [shape, cause] : {std::pair{"1000t1", "y[5]"},
                                       {"1000t2", "fresh process"},
                                       {"1000t3", "on a peak"},
                                       {"1000t4", "on a peak"},
                                       {"1000t5", "wrong"},
                                       {"1000t6", "second stream"},
                                       {"1000t7", "ignored the stream"}}) {
      auto const printed = tune_sly(shape);
      CHECK_MENTIONS(printed, honest);
      CHECK_MENTIONS(printed, cause);
    }
  }

  TEST_CASE("on a GPU, a joined fork is timed in full, and each config has its own constants") {
    auto const joined = tune_sly("1000t8us500");
    CHECK_MENTIONS(joined, "forks_and_joins");
    CHECK(value_in(joined) > 299);
    auto const constants = tune_sly("1000t9");
    CHECK_MENTIONS(constants, "own_constants");
    CHECK(constants.find("failed") == std::string::npos);

    temporary_folder const folder;
    succeed({program("faulty_study"), "tune", "sly-1000t9", "typed", "--store", folder / "store"});
    for (std::string const family : {"sly", "typed"}) {
      succeed({program("faulty_study"), "export", "--workloads", family, "--store",
               folder / "store", "--out", folder / "tuned.cuh"});
      CHECK((tourney::detail::read_file(folder / "tuned.cuh").find("shares_state") !=
             std::string::npos) == (family == "sly"));
    }
  }

  TEST_CASE("on a GPU, other objectives restore what is updated in place, and refuse the same") {
    for (int trial = 0; trial < 5; ++trial) {
      CHECK_MENTIONS(tune_sly("1000t6", {"--objective", "many"}), "second stream");
    }
    // A spin draws the same power however long it lasts, and the counter moves every 100 ms.
    double const brief = value_in(tune_sly("1000us3000", {"--objective", "energy"}));
    double const lasting = value_in(tune_sly("1000us150000", {"--objective", "energy"}));
    CHECK(lasting / brief == doctest::Approx(50).epsilon(0.15));
  }

  TEST_CASE("on a GPU, no time is kept while another process uses it") {
    temporary_folder const store;
    command rival({program("shipped_launches"), "--keep-busy"});
    std::this_thread::sleep_for(std::chrono::milliseconds(1500));
    CHECK_MENTIONS(refusal({program("faulty_study"), "tune", "sly-1000us4000",
                            "--candidate-seconds", "2", "--store", store / "s"}),
                   "another process keeps the GPU busy");
    CHECK_FALSE(std::filesystem::exists(store / "s"));
  }

  TEST_CASE("on a GPU, commands at once take turns, and each kernel has its own time") {
    temporary_folder const store;
    auto const tuning = [&](char const* name) {
      return words{program("faulty_study"), "tune", "sly-1000us4000", "--store", store / name};
    };
    double const alone = value_in(succeed(tuning("alone")));
    command first(tuning("first"));
    command second(tuning("second"));
    std::string notes;
    for (auto const& end : {first.wait(), second.wait()}) {
      REQUIRE_MESSAGE(end.status == 0, end.err);
      CHECK(value_in(end.out) == doctest::Approx(alone).epsilon(0.05));
      notes += end.err;
    }
    CHECK_MENTIONS(notes, "so they take turns");
  }

  TEST_CASE("on a GPU, the sanitizer finds a read past an end" *
            doctest::skip(std::system("command -v compute-sanitizer >/dev/null") != 0)) {
    auto const printed = tune_sly("1000t10", {"--sanitize"});
    CHECK_MENTIONS(printed, honest);
    CHECK_MENTIONS(printed, "memcheck found");
  }
}

}  // namespace
