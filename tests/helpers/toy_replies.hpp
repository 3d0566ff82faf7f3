#pragma once

#include <sstream>

#include "tourney/support/files.hpp"
#include "tourney/support/json.hpp"

namespace testing {

/// Answers every exported prompt with the toy's best config and one that does not exist.
inline void write_replies(std::filesystem::path const& prompts,
                          std::filesystem::path const& replies) {
  using namespace tourney::detail;
  std::istringstream lines(read_file(prompts));
  std::string answers;
  for (std::string line; std::getline(lines, line);) {
    json const prompt = json::parse(line);
    answers += to_text({{"prompt_hash", prompt.at("prompt_hash")},
                        {"repetition", prompt.at("repetition")},
                        {"model", "scripted"},
                        {"text", R"({"configs": [{"tile": 8, "padded": true, "unroll": 3,
                                     "fault": "none"}, {"tile": 7}]})"}}) +
               '\n';
  }
  publish(replies, answers);
}

}  // namespace testing
