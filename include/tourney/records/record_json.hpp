#pragma once

// Slow to compile: include it from .ipp files only.

#include <string>
#include <vector>

#include "tourney/records/run_record.hpp"
#include "tourney/search/measurement_json.hpp"

namespace tourney::detail {

inline constexpr file_format run_format{"tourney run", 1};

inline json config_or_null(std::string const& text) {
  return text.empty() ? json() : json::parse(text);
}

inline std::string config_text(json const& object) {
  return object.is_null() ? "" : to_text(object);
}

inline json notes_json(run_notes const& notes) {
  return {{"provider_requests", notes.provider_requests},
          {"input_tokens", or_null(notes.input_tokens)},
          {"output_tokens", or_null(notes.output_tokens)},
          {"truncated_replies", notes.truncated_replies},
          {"unusable_replies", notes.unusable_replies},
          {"llm_wait_missing", notes.llm_wait_missing},
          {"model", notes.model},
          {"tier", or_null(notes.tier)},
          {"decision", notes.decision},
          {"neighbours", notes.neighbours}};
}

inline run_notes read_notes(json const& object) {
  return {.provider_requests = object.at("provider_requests"),
          .input_tokens = optional_at<long long>(object, "input_tokens"),
          .output_tokens = optional_at<long long>(object, "output_tokens"),
          .truncated_replies = object.at("truncated_replies"),
          .unusable_replies = object.at("unusable_replies"),
          .llm_wait_missing = object.at("llm_wait_missing"),
          .model = object.at("model"),
          .tier = optional_at<int>(object, "tier"),
          .decision = object.at("decision"),
          .neighbours = object.at("neighbours").get<std::vector<std::string>>()};
}

inline json attempt_json(attempt_record const& line) {
  json object{{"stage", line.stage},
              {"config", config_or_null(line.config)},
              {"outcome", name_of(line.status)},
              {"us", line.status == outcome::measured ? json(line.us) : json()},
              {"at_seconds", line.at_seconds}};
  if (!line.message.empty()) object["message"] = line.message;
  return object;
}

inline attempt_record read_attempt(json const& object) {
  return {.stage = object.at("stage"),
          .config = config_text(object.at("config")),
          .status = read_outcome(object.at("outcome")),
          .us = optional_at<double>(object, "us").value_or(0),
          .at_seconds = object.at("at_seconds"),
          .message = object.value("message", "")};
}

inline json record_json(run_record const& record) {
  json object = run_format.header();
  object.update({{"workload", record.workload},
                 {"family", record.family},
                 {"arm", record.arm},
                 {"repetition", record.repetition},
                 {"seed", record.seed},
                 {"position", record.position},
                 {"status", record.status},
                 {"message", record.message},
                 {"selected_config", config_or_null(record.selected_config)},
                 {"search_best_us", or_null(record.search_best_us)},
                 {"correct", record.correct},
                 {"selected_us", or_null(record.selected_us)},
                 {"readiness_seconds", or_null(record.readiness_seconds)},
                 {"optimum_us", or_null(record.optimum_us)},
                 {"notes", notes_json(record.notes)}});
  json& attempts = object["attempts"] = json::array();
  for (auto const& line : record.attempts) attempts.push_back(attempt_json(line));
  return object;
}

inline run_record read_record(json const& object) {
  run_record record{.workload = object.at("workload"),
                    .family = object.at("family"),
                    .arm = object.at("arm"),
                    .repetition = object.at("repetition"),
                    .seed = object.at("seed"),
                    .position = object.at("position"),
                    .status = object.at("status"),
                    .message = object.at("message"),
                    .selected_config = config_text(object.at("selected_config")),
                    .search_best_us = optional_at<double>(object, "search_best_us"),
                    .correct = object.at("correct"),
                    .selected_us = optional_at<double>(object, "selected_us"),
                    .readiness_seconds = optional_at<double>(object, "readiness_seconds"),
                    .optimum_us = optional_at<double>(object, "optimum_us"),
                    .notes = read_notes(object.at("notes")),
                    .attempted = static_cast<int>(object.at("attempts").size()),
                    .attempts = {}};
  for (auto const& line : object.at("attempts")) record.attempts.push_back(read_attempt(line));
  return record;
}

}  // namespace tourney::detail
