#include <thread>

#include "helpers/scripted_program.hpp"
#include "helpers/stored_campaign.hpp"
#include "tourney/support/json.hpp"

namespace {

using namespace tourney::detail;
using namespace testing;

struct on_demand_study {
  on_demand_study() { publish(folder / "a b/included.h", "// first\n", durability::cached); }

  [[nodiscard]] words line(words const& arguments, words const& variables = {}) const {
    words const usual{
        "env", std::string("CUDACXX=") + TOURNEY_SOURCE_DIR + "/tests/compile/scripted_nvcc",
        "TOURNEY_NVCC_FLAGS=-O2 -arch=sm_90a", "TOURNEY_CACHE_DIR=" + (folder / "cache").string(),
        "SCRIPTED_FOLDER=" + (folder / "a b").string()};
    return with(with(with(usual, variables), {program("scripted_on_demand")}), arguments);
  }

  [[nodiscard]] words tune(words const& more, words const& variables = {}) const {
    return line(with({"tune", "--store", folder / "store"}, more), variables);
  }

  [[nodiscard]] std::string calls() const {
    return fs::exists(folder / "a b/calls") ? read_file(folder / "a b/calls") : "";
  }

  temporary_folder folder;
  words compile{"compile", "toy-256"};
};

TEST_SUITE("compile") {
  TEST_CASE_FIXTURE(on_demand_study, "a cache that was filled without a GPU serves a tuning") {
    CHECK_MENTIONS(succeed(line({"compile", "toy-256", "--variants", "4", "--arch", "sm_90"},
                                {"SCRIPTED_GPU=none"})),
                   "4 variants compiled, 0 were cached, 0 failed");
    CHECK_MENTIONS(succeed(line(compile)), "7 variants compiled, 4 were cached");
    auto const before = calls();
    CHECK_MENTIONS(succeed(tune({"toy-300"})), R"({"tile":8,"padded":true,"unroll":3,)");
    CHECK(calls() == before);
  }

  TEST_CASE_FIXTURE(on_demand_study, "a variant gets the macros that its study gave the family") {
    succeed(line({"compile", "toy-256", "--variants", "1"}));
    CHECK_MENTIONS(read_file(folder / "a b/source"), "#define FROM_THE_STUDY 1\n#include \"");
    succeed(line({"compile", "big-256", "--variants", "1"}));
    CHECK(read_file(folder / "a b/source").find("FROM_THE_STUDY") == std::string::npos);
  }

  TEST_CASE_FIXTURE(on_demand_study, "whatever shapes a module is part of its key") {
    succeed(line(compile));
    for (char const* other : {"SCRIPTED_VERSION=2", "TOURNEY_NVCC_FLAGS=-O3 -arch=sm_90a",
                              "TOURNEY_NVCC_FLAGS=-O2 -arch=sm_80", "NVCC_APPEND_FLAGS=-G"}) {
      CHECK_MENTIONS(succeed(line(compile, {other})), "11 variants compiled");
    }
    CHECK_MENTIONS(succeed(line(compile)), "11 were cached");
    succeed(tune({"toy-300"}));
    CHECK_MENTIONS(succeed(tune({"toy-300"})), "stored");
    publish(folder / "a b/included.h", "// second\n");
    CHECK_MENTIONS(succeed(line(compile)), "11 variants compiled");
    CHECK(succeed(tune({"toy-300"})).find("stored") == std::string::npos);
  }

  TEST_CASE_FIXTURE(on_demand_study, "processes share a cache, and mend its damaged entries") {
    command first(line(compile));
    command second(line(compile));
    CHECK(first.wait().status + second.wait().status == 0);
    for (auto const& entry : files_in(folder / "cache", {""}))
      fs::resize_file(entry, fs::file_size(entry) - 1);
    CHECK_MENTIONS(succeed(line(compile)), "11 variants compiled");
  }

  TEST_CASE_FIXTURE(on_demand_study, "a compiler's mishap fails its own variants alone") {
    auto const compiled_with = [&](std::string const& mishap, words const& limits) {
      fs::remove_all(folder / "cache");
      return succeed(
          line(with(with(compile, {"--compilers", "2"}), limits), {"SCRIPTED_MISHAP=" + mishap}));
    };
    for (auto const& [mishap, limits, cause] :
         {std::tuple("hang", words{"--compile-seconds", "1"}, "took over 1 s"),
          std::tuple("killed", words{}, "the compiler died"),
          std::tuple("greedy", words{"--compile-memory", "256"}, "memory")}) {
      auto const printed = compiled_with(mishap, limits);
      CHECK_MENTIONS(printed, "9 variants compiled, 0 were cached, 2 failed");
      CHECK_MENTIONS(printed, cause);
      CHECK_MENTIONS(succeed(line(compile)), "2 variants compiled, 9 were cached");
    }
    CHECK_MENTIONS(compiled_with("error", {}), "    variants.cu(7): error: no tile of 8\n");
    auto const before = calls();
    auto const tuned = succeed(tune({"toy-16", "--attempts", "99"}));
    CHECK_MENTIONS(tuned,
                   "4 not_launched (it does not compile: variants.cu(7): error: no tile of 8)");
    CHECK(calls() == before);
  }

  TEST_CASE_FIXTURE(on_demand_study, "variants that wait share a call") {
    succeed(line({"compile", "big-256", "--variants", "40", "--compilers", "1"}));
    CHECK_MENTIONS(calls(), " 8\n");
  }

  TEST_CASE_FIXTURE(on_demand_study, "a run waits for the whole call that built a cached variant") {
    succeed(line(with(compile, {"--compilers", "1"}), {"SCRIPTED_SECONDS=0.5"}));
    auto const before = calls();
    succeed(line({"run", "--workloads", "toy", "--attempts", "1", "--out", folder / "out"}));
    CHECK(calls() == before);
    auto const runs = load_campaign(folder / "out").runs;
    REQUIRE(runs.size() == 4);
    for (auto const& one : runs) CHECK(one.readiness_seconds >= 0.5);
  }

  TEST_CASE_FIXTURE(on_demand_study, "a later arm waits for a free compiler as the first did") {
    succeed(line(
        {"run", "--workloads", "big", "--arms", "random,random@again", "--attempts", "16",
         "--in-flight", "16", "--compilers", "1", "--repetitions", "1", "--out", folder / "out"},
        {"SCRIPTED_SECONDS=0.5"}));
    auto const runs = load_campaign(folder / "out").runs;
    REQUIRE(runs.size() == 2);
    for (auto const& one : runs) CHECK(one.readiness_seconds >= 0.75);  // Two calls of eight.
  }

  TEST_CASE_FIXTURE(on_demand_study, "what is missing is found before any run") {
    words const campaign{"run", "--out", folder / "out"};
    CHECK_MENTIONS(refusal(line(campaign, {"CUDACXX=" + (folder / "none").string()})),
                   "Install the CUDA toolkit");
    CHECK_MENTIONS(refusal(line(campaign, {"TOURNEY_NVCC_FLAGS="})), "tourney_add_study");
    CHECK_MENTIONS(
        refusal(line(campaign, {"TOURNEY_CACHE_DIR=" + (folder / "a b/included.h").string()})),
        "TOURNEY_CACHE_DIR");
    CHECK_MENTIONS(refusal(line(campaign, {"TOURNEY_CACHE_MB=much"})), "TOURNEY_CACHE_MB");
    CHECK_FALSE(fs::exists(folder / "out"));
    CHECK_MENTIONS(refusal(line({"compile", "--variants", "1", "--arch", "hopper"})),
                   "is no architecture");
    CHECK_MENTIONS(refusal(study({"compile"})), "tourney::on_demand");
  }

  TEST_CASE_FIXTURE(on_demand_study, "an edit during a tuning stops it, and nothing is stored") {
    CHECK_MENTIONS(refusal(tune({"toy-16"}, {"SCRIPTED_MISHAP=edit"})), "included.h changed while");
    CHECK_FALSE(fs::exists(folder / "store/Scripted_GPU/time/toy-16.json"));
  }

  TEST_CASE_FIXTURE(on_demand_study, "compilers end with a study that is killed") {
    fs::create_directory(folder / "tmp");
    command running(line(compile, {"SCRIPTED_MISHAP=hang", "TMPDIR=" + (folder / "tmp").string()}));
    auto const soon = [](auto const& holds) {
      for (stopwatch const watch; !holds() && watch.seconds() < 10;)
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
      return holds();
    };
    auto const hangs = [&] {
      return run_command({"grep", "-rqF", "tile)>(8)", folder / "tmp"}).status == 0;
    };
    REQUIRE(soon(hangs));
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    running.end_with(SIGKILL);
    CHECK(soon([&] { return !hangs(); }));
  }

  TEST_CASE_FIXTURE(on_demand_study, "a sweep and a check compile each variant once") {
    CHECK_MENTIONS(succeed(line({"sweep", "--workloads", "toy-256", "--out", folder / "swept"})),
                   "best 10.00 us of 88 configs");
    auto const before = calls();
    CHECK_MENTIONS(succeed(line({"check", "--workloads", "toy-256"})), "88 of 88 configs passed");
    CHECK(calls() == before);
  }

  TEST_CASE_FIXTURE(on_demand_study, "a range of a space that cannot be listed is covered") {
    CHECK_MENTIONS(succeed(tune({"--family", "big", "--range", "size=30:31", "--attempts", "12"})),
                   "2 shapes searched and 2 measured");
    succeed(line({"export", "--store", folder / "store", "--out", folder / "tuned.cuh"}));
    CHECK_MENTIONS(read_file(folder / "tuned.cuh"), "general[]");
  }

  TEST_CASE_FIXTURE(on_demand_study,
                    "a space that cannot be listed is tuned, exported and studied") {
    auto const listed = json::parse(succeed(line({"list", "--json"})))["workloads"];
    CHECK(listed[0]["configs"] == 88);
    CHECK(listed[0]["estimated"] == false);
    CHECK(listed[1]["estimated"] == true);
    double const variants = 12.0 * 1001 * 29;
    CHECK(listed[1]["variants"].get<double>() == doctest::Approx(variants).epsilon(0.5));
    CHECK(listed[1]["configs"].get<double>() ==
          doctest::Approx(variants * 8 * 31 * 2001).epsilon(0.2));

    CHECK_MENTIONS(succeed(tune({"big-300f2", "big-16", "big-2", "--attempts", "40"})),
                   "big-300f2: 10.");
    CHECK_MENTIONS(succeed(tune({"big-16", "--attempts", "40"})), "stored");
    succeed(line({"export", "--store", folder / "store", "--out", folder / "tuned.cuh",
                  "--max-variants", "1"}));
    CHECK_MENTIONS(read_file(folder / "tuned.cuh"), ".delay = ");
    succeed(line({"run", "--workloads", "big", "--out", folder / "out"}));
    CHECK_MENTIONS(succeed(line({"check", "--workloads", "big", "--configs", "9"})), "9 of 9");

    CHECK_MENTIONS(refusal(line({"sweep", "--workloads", "big", "--out", folder / "swept"})),
                   "too many to list");
    CHECK_MENTIONS(refusal(line({"compile", "big"})), "give --variants");
    CHECK_MENTIONS(refusal(tune({"big-9f3"})), "only faults=2 has a fault");
  }
}

}  // namespace
