#pragma once

#include <mutex>

#include "tourney/arms/llm/ask.hpp"
#include "tourney/arms/llm/line_files.hpp"
#include "tourney/arms/llm/model_desk.hpp"
#include "tourney/search/run.hpp"
#include "tourney/support/parallel.hpp"

namespace tourney::detail {

/// Reads a name such as "anthropic/claude-opus-4-8".
inline service service_named(std::string_view name) {
  auto const slash = name.find('/');
  return {name.substr(0, slash), slash == std::string_view::npos ? "" : name.substr(slash + 1)};
}

TOURNEY_ENTRY std::string ask_prompts(ask_job const& job) {
  constexpr int max_failures_in_a_row = 3;
  model_desk desk(job.models);
  auto questions = read_prompts(job.prompts);
  for (auto& asked : questions) {
    asked.provider = desk.enrol(service_named(asked.provider));
    desk.expect(asked);
  }
  desk.record_to(job.replies);
  desk.require_same_settings();
  desk.require_ready();
  if (auto const forecast = desk.forecast(); !forecast.empty()) job.progress(forecast);

  std::mutex guard;
  std::array<std::size_t, stop_names.size()> stops{};
  std::size_t answered = 0;
  int failures_in_a_row = 0;
  std::string last_failure;
  auto const ask_one = [&](question const& asked) {
    auto const name = fmt::format("{}, repetition {}", asked.workload, asked.repetition);
    try {
      auto const stop = static_cast<std::size_t>(desk.answer(asked).stop);
      std::scoped_lock const lock(guard);
      ++stops[stop];
      failures_in_a_row = 0;
      job.progress(
          fmt::format("[{}/{}] {}: {}", ++answered, questions.size(), name, stop_names[stop]));
    } catch (campaign_stopped const&) {
      throw;
    } catch (error const& failure) {
      std::scoped_lock const lock(guard);
      ++failures_in_a_row;
      last_failure = failure.what();
      job.progress(name + ": failed");
    }
  };
  parallel_for(
      questions.size(),
      [&](std::size_t at) {
        if (std::scoped_lock const lock(guard); failures_in_a_row >= max_failures_in_a_row) return;
        ask_one(questions[at]);
      },
      job.at_once);
  if (answered < questions.size()) {
    throw error(fmt::format("{}. Every reply so far is in {}; run the same command to ask the rest",
                            last_failure, job.replies.string()));
  }
  return fmt::format("{} answers all {} prompts: {} complete, {} cut off, {} refused{}",
                     job.replies.string(), answered, stops[0], stops[1], stops[2],
                     stops[3] > 0 ? fmt::format(", {} malformed", stops[3]) : "");
}

}  // namespace tourney::detail
