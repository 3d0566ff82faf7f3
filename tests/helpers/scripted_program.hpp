#pragma once

#include <string>
#include <vector>

#include "helpers/command.hpp"
#include "helpers/errors.hpp"

namespace testing {

using words = std::vector<std::string>;

/// A command line of tests/programs/scripted_study.cpp.
inline words study(words const& arguments) { return with({program("scripted_study")}, arguments); }

/// The output of a command that must succeed.
inline std::string succeed(words const& line) {
  auto const result = run_command(line);
  INFO(result.err);
  REQUIRE(result.status == 0);
  return result.out;
}

/// The messages of a command that must fail.
inline std::string refusal(words const& line) {
  auto const result = run_command(line);
  CHECK(result.status != 0);
  return result.err;
}

}  // namespace testing
