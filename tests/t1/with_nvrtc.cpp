#include "helpers/scripted_program.hpp"
#include "helpers/t1_file.hpp"
#include "tourney/measure/npy.hpp"
#include "tourney/records/landscape_file.hpp"

namespace {

using namespace tourney::detail;
using namespace testing;

struct tuned_file : t1_file {
  [[nodiscard]] words line(char const* command, words const& more) const {
    return with({"env", "-C", folder.path(), "TOURNEY_CACHE_DIR=cache", program("scripted_t1"),
                 command, saved()},
                more);
  }
};

TEST_SUITE("nvrtc") {
  TEST_CASE_FIXTURE(tuned_file,
                    "the cache follows the headers, and a compiler's error has its line") {
    knobs()[0]["Values"] = "[1, 2, 99]";
    words const flags{"--arch", "sm_90"};
    auto const first = succeed(line("compile", flags));
    CHECK_MENTIONS(first, "2 variants compiled, 0 were cached, 1 failed");
    CHECK_MENTIONS(first, "k.cu(4): error: static assertion failed");
    CHECK_MENTIONS(succeed(line("compile", flags)), "0 variants compiled, 2 were cached");
    write("k.h", "constexpr int offset = 2;\n");
    CHECK_MENTIONS(succeed(line("compile", flags)), "2 variants compiled, 0 were cached");
    CHECK_MENTIONS(refusal(line("compile", {})), "--arch sm_90");
  }

  TEST_CASE_FIXTURE(tuned_file,
                    "the result that most configs give is the reference, if the default gives it") {
    knobs()[0]["Values"] = "range(5)";
    CHECK_MENTIONS(refusal(line("tune", {})),
                   "9 of 14 configs give another result than the default");
    knobs()[0]["Default"] = 3;
    auto const said = succeed(line("tune", {}));
    CHECK_MENTIONS(said, "checked against the result on which several configs agree");
    CHECK_MENTIONS(said, "5 wrong (out[0] differs)");
    CHECK_MENTIONS(said, " -DTHREADS=32\n");
    auto const tried = read_landscape(folder / "tuned/Scripted_GPU/k.t4.json");
    CHECK(tried.results.size() == 14);
    CHECK(tried.results[*tried.optimum()].us == 32);

    CHECK_MENTIONS(succeed(line("sweep", {"--out", "swept"})), "best 32.00 us of 14 configs");
    for (auto const& more :
         {words{"--out", "live"}, words{"--out", "replayed", "--replay", "swept"}}) {
      CHECK_MENTIONS(
          succeed(
              line("run",
                   with({"--arms", "random,auto", "--repetitions", "1", "--attempts", "8"}, more))),
          "auto");
    }

    knobs()[0]["Values"] = "[0, 1]";
    knobs()[0].erase("Default");
    text["ConfigurationSpace"].erase("Conditions");
    kernel()["Unchecked"] = true;
    CHECK_MENTIONS(refusal(line("tune", {})), "its configs do not agree: 3 of 6");
    CHECK_MENTIONS(succeed(line("tune", {"--unchecked"})), "UNCHECKED");
  }

  TEST_CASE_FIXTURE(tuned_file, "a default that does not compile has no vote") {
    knobs()[0]["Values"] = "[0, 1, 2, 3, 4, 99]";
    knobs()[0]["Default"] = 99;
    text["ConfigurationSpace"].erase("Conditions");
    CHECK_MENTIONS(succeed(line("tune", {})), "and the default fails");
  }

  TEST_CASE_FIXTURE(tuned_file,
                    "a file's budget holds, and a change to its data voids the result") {
    text["Budget"] = {{{"Type", "ConfigurationCount"}, {"BudgetValue", 9}},
                      {{"Type", "ConfigurationFraction"}, {"BudgetValue", 0.15}}};
    knobs()[0]["Values"] = "[1]";
    knobs()[1]["Values"] = "range(1, 21)";
    words const data{"--input", "in=in.npy", "--expect", "out=out.npy"};
    write("in.npy", npy_bytes({"", "|i1", {2, 2}, "abcd"}));
    write("out.npy", npy_bytes({"", "|u1", {4}, "cdef"}));
    CHECK_MENTIONS(succeed(line("tune", data)), "(3 attempts)");
    CHECK_MENTIONS(succeed(line("tune", data)), "(3 attempts, stored)");
    write("out.npy", npy_bytes({"", "|u1", {4}, "cdeg"}));
    CHECK_MENTIONS(succeed(line("tune", data)), "(3 attempts)");
    CHECK_MENTIONS(succeed(line("tune", with(data, {"--attempts", "5"}))), "(5 attempts)");
    CHECK_MENTIONS(refusal(line("tune", {"--input", "on=in.npy"})),
                   "there are out, in, argument_2");
    CHECK_MENTIONS(refusal(line("tune", {"--reference-kernel", "absent"})),
                   "the reference kernel does not compile");
    CHECK_MENTIONS(refusal(line("compile", {"--arch", "sm_90", "--reference-kernel", "absent"})),
                   "the reference kernel does not compile");
  }

  TEST_CASE_FIXTURE(tuned_file,
                    "a family's plain kernel is exported as its winners' machine code") {
    words const family{"env",
                       "-C",
                       folder.path(),
                       "TOURNEY_CACHE_DIR=cache",
                       "SCRIPTED_FAMILY=1",
                       program("scripted_t1")};
    CHECK_MENTIONS(succeed(with(family, {"tune"})), "-Ditems=2 -Dunrolled=true");
    write("smooth.json", text.dump());  // Its tuning joins the same store, under the family's name.
    succeed({"env", "-C", folder.path(), "TOURNEY_CACHE_DIR=cache", program("scripted_t1"), "tune",
             "smooth.json", "--attempts", "1", "--unchecked"});
    succeed(with(family, {"export", "--out", "tuned.cuh"}));
    std::string const header = read_file(folder / "tuned.cuh");
    std::string const start = R"("tourney kernel _Z6smoothPfPKfii\012\177ELF)";
    CHECK_MENTIONS(header,
                   "{.items = 2, .unrolled = true},\n      {.items = 1, .unrolled = false},");
    CHECK(header.find(start) < header.rfind(start));
  }
}

}  // namespace
