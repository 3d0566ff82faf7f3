#pragma once

#include <CLI/CLI.hpp>
#include <iostream>
#include <memory>

#include "tourney/cli/model_flags.hpp"
#include "tourney/arms/llm/ask.hpp"

namespace tourney::detail {

inline void add_ask_command(CLI::App& app) {
  auto const job = std::make_shared<ask_job>();
  job->progress = [](std::string const& line) { std::cerr << line << '\n'; };
  auto& command = *app.add_subcommand("ask", "Send exported prompts to a language model");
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
