#pragma once

#include <CLI/CLI.hpp>
#include <iostream>
#include <memory>

#include "tourney/arms/llm/ask.hpp"
#include "tourney/cli/model_flags.hpp"
#include "tourney/study/definition.hpp"

namespace tourney::detail {

inline void define_ask(CLI::App& command, study_definition const& /*study*/) {
  auto const job = std::make_shared<ask_job>();
  job->progress = [](std::string const& line) { std::cerr << line << '\n'; };
  command.footer(
      "Run it again to go on after an interruption. Examples:\n"
      "  tourney ask prompts.jsonl --out replies.jsonl --online\n"
      "  tourney ask prompts.jsonl --out replies.jsonl --provider local --model qwen \\\n"
      "    --base-url http://127.0.0.1:8080/v1");
  command.add_option("prompts", job->prompts, "The file that `STUDY prompts` wrote")->required();
  command.add_option("--out", job->replies, "The file of replies to write or extend")->required();
  command.add_option("--jobs", job->at_once, "Requests at a time")
      ->check(CLI::Range(1, 64))
      ->capture_default_str();
  add_provider_flags(command, job->models);
  command.callback([job] { std::cout << ask_prompts(*job) << '\n'; });
}

}  // namespace tourney::detail
