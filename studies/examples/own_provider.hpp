#pragma once

#include <cstdio>
#include <memory>
#include <tourney/tourney.hpp>

/// Asks the program `my_model`, which reads a prompt and prints the reply.
struct piped_model {
  static std::string describe() { return "my_model"; }

  static tourney::model_reply ask(tourney::model_request const& request) {
    std::unique_ptr<FILE, int (*)(FILE*)> const prompt(std::tmpfile(), std::fclose);
    if (!prompt || std::fputs(request.prompt.c_str(), prompt.get()) < 0 ||
        std::fflush(prompt.get()) != 0)
      throw tourney::error("cannot write the prompt");
    auto const command = "my_model </dev/fd/" + std::to_string(fileno(prompt.get()));
    FILE* const answer = popen(command.c_str(), "r");
    std::string text;
    for (int letter = 0; answer != nullptr && (letter = std::fgetc(answer)) != EOF;)
      text += static_cast<char>(letter);
    if (answer == nullptr || pclose(answer) != 0) throw tourney::error("my_model failed");
    return {.text = text, .model = "my_model"};
  }
};
