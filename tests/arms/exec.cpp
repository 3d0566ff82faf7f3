#include "tourney/arms/exec.hpp"

#include <doctest/doctest.h>

#include <csignal>

#include "helpers/bowl.hpp"
#include "helpers/errors.hpp"
#include "helpers/replay.hpp"
#include "helpers/temporary_folder.hpp"
#include "helpers/vast_space.hpp"
#include "tourney/study/arm_selection.hpp"
#include "tourney/support/files.hpp"
#include "tourney/support/json.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

/// All that tourney says to a command that makes these requests, one at a time.
std::vector<json> converse(run& current, std::vector<std::string> const& requests) {
  testing::temporary_folder const folder;
  std::string script = "hear() { read -r line && printf '%s\\n' \"$line\" >>" +
                       (folder / "heard").string() + "; }; hear";
  for (auto const& request : requests) script += " && echo '" + request + "' && hear";
  exec_search{script}.search(current);
  std::vector<json> heard;
  std::istringstream lines(read_file(folder / "heard"));
  for (std::string line; std::getline(lines, line);) heard.push_back(json::parse(line));
  return heard;
}

std::string failure_of(std::string const& command, double patience_seconds = 60) {
  static auto const recorded = testing::bowl(1024, 30);  // Its list outgrows a socket's buffer.
  testing::replay played(recorded, 5);
  return testing::error_of([&] { exec_search{command, patience_seconds}.search(played.current); });
}

/// No variant is ready until it is waited for.
struct oldest_first final : variant_queue {
  ticket request(workload const& /*subject*/, config id) override { return id; }
  std::optional<compile_report> poll(ticket asked) override {
    return built.contains(asked) ? std::optional(compile_report{}) : std::nullopt;
  }
  void wait(std::span<ticket const> asked, double /*seconds*/) override {
    built.insert(asked.front());
  }
  void withdraw(ticket /*asked*/) override {}

  std::set<ticket> built;
};

TEST_SUITE("arms") {
  TEST_CASE("exec: every proposal costs an attempt, and questions cost none") {
    auto const recorded = testing::bowl(1024, 2, 1);
    testing::replay played(recorded, 4);
    auto const heard = converse(
        played.current,
        {R"({"list":true})", R"({"valid":{"a":1,"b":2,"c":3}})", R"({"valid":{"a":1,"b":2,"c":2}})",
         R"({"evaluate":{"a":1,"b":2,"c":2}})", R"({"evaluate":{"c":2,"b":2,"a":1}})",
         R"({"evaluate":{"a":1}})", R"({"evaluate":{"a":2,"b":2,"c":2}})", R"({"list":true})"});
    REQUIRE(heard.size() == 8);  // The last request comes after the end.
    CHECK(heard[0]["attempts"] == 4);
    CHECK(heard[0]["workload"]["id"] == "bowl-1024");
    CHECK(heard[0]["knobs"][1]["values"] == json{1, 2});
    CHECK(heard[0]["default"] == json{{"a", 1}, {"b", 1}, {"c", 1}});
    CHECK(heard[1]["levels"].size() == 8);
    CHECK(heard[1]["levels"][6] == json{0, 1, 1});
    CHECK(heard[2]["valid"] == false);
    CHECK(heard[3]["valid"] == true);
    CHECK(heard[4]["us"] == 11);
    CHECK(heard[4]["remaining"] == 3);
    CHECK(heard[5]["status"] == "duplicate");
    CHECK(heard[6]["status"] == "invalid");
    CHECK(heard[6]["message"] == "the knob b is missing");
    CHECK(heard[6]["us"].is_null());
    CHECK(heard[7]["remaining"] == 0);
    CHECK(played.current.history().size() == 4);
    CHECK(played.best_us() == 10);
  }

  TEST_CASE("exec: the seed and the draws follow the run's seed") {
    auto const recorded = testing::bowl();
    auto const heard_under = [&](std::uint64_t seed) {
      testing::replay played(recorded, 4, seed);
      return converse(played.current, {R"({"draw":9})"});
    };
    CHECK(heard_under(1) == heard_under(1));
    CHECK(heard_under(1)[0]["seed"] != heard_under(2)[0]["seed"]);
    CHECK(heard_under(1)[1] != heard_under(2)[1]);
  }

  TEST_CASE("exec: proposals in flight, in a space that has no list") {
    auto const subject = testing::vast_space(
        {60'000, 60'000}, {[](auto levels) { return levels[0] % 2 == levels[1] % 2; }});
    testing::vast_bowl measurer;
    oldest_first compiler;
    run current(subject, measurer, {.limits = {.attempts = 9}, .compiling = {&compiler, 3}});
    auto const heard =
        converse(current, {R"({"draw":50})", R"({"propose":{"k0":1,"k1":1}})",
                           R"({"propose":{"k0":2,"k1":2}})", R"({"propose":{"k0":2,"k1":3}})",
                           R"({"propose":{"k0":3,"k1":3}})", R"({"wait":true})"});
    CHECK(heard[0]["listed"] == false);
    CHECK(heard[0]["in_flight"] == 3);
    REQUIRE(heard[1]["levels"].size() == 50);
    for (auto const& levels : heard[1]["levels"]) CHECK(subject.space.admits(levels.get<point>()));
    CHECK(heard[3]["results"].empty());
    CHECK(heard[3]["pending"] == 2);
    CHECK(heard[4]["results"][0]["status"] == "invalid");
    CHECK(heard[4]["results"][0]["config"]["k1"] == 3);
    CHECK(heard[5]["results"][0]["config"]["k0"] == 1);
    CHECK(heard[6]["results"][0]["config"]["k0"] == 2);
    CHECK(heard[6]["remaining"] == 5);
    CHECK_MENTIONS(testing::error_of([&] { converse(current, {R"({"list":true})"}); }),
                   "too large");
    CHECK_MENTIONS(testing::error_of([&] { converse(current, {R"({"evaluate":{}})"}); }), "wait");
  }

  TEST_CASE("exec: a command that dies or writes nonsense fails its run") {
    CHECK(failure_of("true") == "no error");
    CHECK(failure_of("exit 7") == "its command exited with status 7");
    CHECK_MENTIONS(failure_of("kill -KILL $$"), "Killed");
    CHECK_MENTIONS(failure_of("printf '{'"), "middle of a line");
    CHECK_MENTIONS(failure_of("yes hello"), "\"hello\" is not valid JSON");
    CHECK_MENTIONS(failure_of(R"(printf '\377\n')"), "not valid JSON");
    for (std::string const line : {"7", "[]", "{}", R"({"go":1})", R"({"list":1,"wait":1})"}) {
      CHECK_MENTIONS(failure_of("echo '" + line + "'"), "no request");
    }
    for (std::string const count : {"0", "-1", "1001", "2.5", "null", "18446744073709551615"}) {
      CHECK_MENTIONS(failure_of("echo '{\"draw\":" + count + "}'"), "1 to 1000");
    }
    CHECK_MENTIONS(failure_of("cat /dev/zero"), "more than 1 MiB");
  }

  TEST_CASE("exec: a command that hangs fails its run, and is ended") {
    for (char const* command : {"sleep 30", "exec <&- >&-; sleep 30", R"(yes '{"list":true}')",
                                R"(while read -r line; do echo '{"wait":true}'; done)"}) {
      CHECK_MENTIONS(failure_of(command, 0.1), "no attempt for 0.1 s");
    }
    testing::temporary_folder const folder;
    CHECK_MENTIONS(failure_of("echo $$ >" + (folder / "id").string() + "; echo; exec sleep 30"),
                   "not valid JSON");
    CHECK(::kill(std::stoi(read_file(folder / "id")), 0) != 0);
  }

  TEST_CASE("exec: names, labels and what the manifest records") {
    auto const chosen = select_arms({}, {"exec:tool a:b=c", "mine=exec:tool a:b=c"});
    CHECK(chosen[0].name == "exec:tool a:b=c");
    CHECK(chosen[0].salt == 0);
    CHECK(chosen[1].name == "mine");
    CHECK(chosen[1].salt == hash_name("mine"));
    CHECK_MENTIONS(testing::error_of([] { select_arms({}, {"exec:"}); }), "needs a command");
    CHECK_MENTIONS(testing::error_of([] {
                     select_arms({}, {"exec:a", "exec:a"});
                   }),
                   "again=exec:a");
    CHECK_MENTIONS(testing::error_of([] { exec_arm("a", {[](char const*) { return "1m"; }}); }),
                   "positive number");

    testing::temporary_folder const folder;
    auto const settings_after = [&](char const* file, char const* text) {
      publish(folder / file, text, durability::cached);
      arm_setup setup;
      exec_arm(fmt::format("python3 {0}/a.py --log {0}/log", folder.path().string())).bind(setup);
      return setup.state().settings;
    };
    auto const first = settings_after("a.py", "pass");
    CHECK_MENTIONS(first.at("command"), "python3");
    CHECK(settings_after("log", "started") == first);
    CHECK(settings_after("a.py", "exit()") != first);
  }
}

}  // namespace
