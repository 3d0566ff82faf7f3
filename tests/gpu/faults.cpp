#include <map>

#include "helpers/command.hpp"
#include "helpers/errors.hpp"
#include "tourney/records/landscape_file.hpp"

namespace {

using namespace tourney;
using testing::program;
using testing::run_command;

TEST_SUITE("gpu") {
  TEST_CASE("on a GPU, each fault is named and charged to its own candidate") {
    testing::temporary_folder const folder;
    auto const sweep = run_command({program("faulty_study"), "sweep", "--workloads", "faulty",
                                    "--candidate-seconds", "1", "--out", folder.path()});
    REQUIRE_MESSAGE(sweep.status == 0, sweep.err);
    auto const swept = detail::read_landscape(folder / "faulty-1000003.t4.json");
    std::map<std::string, measurement> by;
    for (config id = 0; id < swept.results.size(); ++id) {
      by[swept.workload.space.value(id, 0).text] = swept.results[id];
    }
    auto const expect = [&](std::string const& manner, outcome status, char const* words) {
      INFO(manner);
      CHECK(detail::name_of(by.at(manner).status) == detail::name_of(status));
      CHECK_MENTIONS(by.at(manner).message, words);
    };
    for (char const* sound : {"plain", "atomics", "two_kernels", "driver_api"}) {
      expect(sound, outcome::measured, "");
    }
    expect("skips_last_tile", outcome::wrong, "");
    expect("writes_nothing", outcome::wrong, "");
    expect("writes_zeros", outcome::wrong, "is 0, not");
    expect("one_nan", outcome::wrong, "y[777]");
    expect("writes_past_end", outcome::wrong, "past an end of y");
    expect("changes_input", outcome::wrong, "changed the input x");
    expect("dirties_scratch", outcome::wrong, "scratch");
    expect("traps", outcome::crashed, "running");
    expect("traps_when_timed", outcome::crashed, "");
    expect("spins", outcome::timed_out, "1 s");
    expect("huge_workspace", outcome::out_of_memory, "bytes");
    expect("too_many_threads", outcome::not_launched, "launching");
    // These idle for 50 µs by the GPU's own clock, so their spans cannot be shorter.
    CHECK(by["two_kernels"].us > 49);
    CHECK(by["driver_api"].us > 49);
  }

  TEST_CASE("on a GPU, a workload that cannot be set up says why") {
    auto const result = run_command(
        {program("faulty_study"), "check", "--workloads", "faulty-1000r2,faulty-1000c64"});
    CHECK(result.status == 1);
    CHECK_MENTIONS(result.err, "unwritten, or NaN");
    CHECK_MENTIONS(result.err, "bytes: out of memory");
  }
}

}  // namespace
