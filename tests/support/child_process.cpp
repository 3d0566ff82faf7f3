#include "tourney/support/child_process.hpp"

#include "helpers/errors.hpp"

#include <csignal>

namespace {

using namespace tourney::detail;

std::string output_of(std::string const& script, child_options options = {}) {
  options.command = {"sh", "-c", script};
  options.link_is_output = true;
  return child_process(options).link().receive_all(30, 1 << 20);
}

TEST_SUITE("support") {
  TEST_CASE("a child gets no key, unless it is the user's own helper") {
    constexpr std::array names{"SOME_API_KEY", "AWS_SESSION_TOKEN", "some_proxy"};
    for (char const* name : names) ::setenv(name, "http://user:hunter2@host", 1);
    CHECK(output_of("env").find("hunter2") == std::string::npos);
    CHECK_MENTIONS(output_of("env", {.command = {}, .variables = {"GIVEN=1"}}), "GIVEN=1");
    CHECK_MENTIONS(output_of("echo $SOME_API_KEY", {.command = {}, .trusted = true}), "hunter2");
    for (char const* name : names) ::unsetenv(name);
  }

  TEST_CASE("a child has its limit of memory, and says how it ended") {
    CHECK(output_of("ulimit -v", {.command = {}, .memory_bytes = 1 << 30}) == "1048576\n");
    CHECK(child_process({{"sh", "-c", "exit 7"}}).wait(30)->text() == "exited with status 7");
    CHECK_MENTIONS(testing::error_of([] { child_process({{"no-such-program"}}); }),
                   "no-such-program");
  }

  TEST_CASE("stopping a child stops what it started") {
    child_process child(
        {.command = {"sh", "-c", "sleep 40 & echo started; wait"}, .link_is_output = true});
    CHECK(child.link().receive(30) == "started");
    CHECK_FALSE(child.wait(0));
    CHECK(child.stop().signal == SIGKILL);
    child.link().receive_all(20, 1);
    CHECK(child.link().closed());  // The sleeper held the link open.
  }
}

}  // namespace
