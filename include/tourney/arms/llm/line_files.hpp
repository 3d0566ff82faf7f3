#pragma once

// The files of prompts and of replies. Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <vector>

#include "tourney/arms/llm/question.hpp"
#include "tourney/support/digest.hpp"
#include "tourney/support/files.hpp"
#include "tourney/support/json.hpp"

namespace tourney::detail {

inline constexpr file_format prompt_format{"tourney-prompt", 1};
inline constexpr file_format reply_format{"tourney-reply", 1};
inline constexpr std::array<std::string_view, 3> stop_names{"done", "truncated", "refused"};

inline reply_key key_of(question const& asked) {
  return {sha256(asked.request.prompt), asked.repetition, asked.provider};
}

/// Every line names its format, so that files can be joined and split with ordinary tools.
inline json line_start(file_format const& format, reply_key const& key) {
  json line = format.header();
  line["prompt_hash"] = key.prompt_hash;
  line["repetition"] = key.repetition;
  line["provider"] = key.provider;
  return line;
}

inline std::string prompt_line(question const& asked) {
  json line = line_start(prompt_format, key_of(asked));
  line["workload"] = asked.workload;
  line["family"] = asked.family;
  line["prompt"] = asked.request.prompt;
  line["schema"] = asked.request.schema.empty() ? json() : json::parse(asked.request.schema);
  return to_text(line);
}

inline std::string reply_line(reply_key const& key, model_reply const& reply) {
  json line = line_start(reply_format, key);
  line["model"] = reply.model;
  line["stop"] = stop_names[static_cast<std::size_t>(reply.stop)];
  line["input_tokens"] = or_null(reply.input_tokens);
  line["output_tokens"] = or_null(reply.output_tokens);
  line["latency_seconds"] = or_null(reply.latency_seconds);
  line["text"] = reply.text;
  return to_text(line);
}

/// Calls `visit(line, origin)` for each line that is not blank.
template <class Visit>
void for_each_line(std::string_view bytes, fs::path const& path, Visit const& visit) {
  constexpr std::size_t max_line = 16 * mebibyte;
  for (std::size_t number = 1; !bytes.empty(); ++number) {
    auto const line = bytes.substr(0, bytes.find('\n'));
    bytes.remove_prefix(std::min(bytes.size(), line.size() + 1));
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) continue;
    auto const origin = fmt::format("line {} of {}", number, path.string());
    if (line.size() > max_line) {
      throw error(
          fmt::format("{} is longer than the limit of {} MiB", origin, max_line / mebibyte));
    }
    visit(line, origin);
  }
}

inline std::vector<question> read_prompts(fs::path const& path) {
  std::vector<question> questions;
  for_each_line(read_file(path), path, [&](std::string_view text, std::string const& origin) {
    json const line = parse_json(text, origin);
    prompt_format.require(line, origin);
    decoding(origin, [&] {
      json const schema = line.value("schema", json());
      questions.push_back({line.at("provider"),
                           line.at("workload"),
                           line.at("family"),
                           line.at("repetition"),
                           {line.at("prompt"), schema.is_null() ? "" : to_text(schema)}});
      if (line.at("prompt_hash") != key_of(questions.back()).prompt_hash) {
        throw error(origin +
                    " has a prompt that does not match its hash; export the prompts again");
      }
    });
  });
  if (questions.empty()) throw error(path.string() + " holds no prompts");
  return questions;
}

/// Scripts write replies too, so only the key, the model and the text are required.
inline std::pair<reply_key, model_reply> read_reply(json const& line, std::string const& origin) {
  auto const amount = [&](char const* name) {
    auto const value = optional_at<double>(line, name);
    if (value && (*value < 0 || *value > 1e12)) {
      throw error(fmt::format("{} has {} out of range", origin, name));
    }
    return value;
  };
  auto const stop = optional_at<std::string>(line, "stop").value_or("done");
  auto const* const named = std::find(stop_names.begin(), stop_names.end(), stop);
  if (named == stop_names.end()) {
    throw error(origin + " has a stop that is not done, truncated or refused");
  }
  return {{line.at("prompt_hash"), line.at("repetition"),
           optional_at<std::string>(line, "provider").value_or("")},
          {line.at("text"), line.at("model"), static_cast<stop_reason>(named - stop_names.begin()),
           std::optional<long long>(amount("input_tokens")),
           std::optional<long long>(amount("output_tokens")), amount("latency_seconds")}};
}

/// A damaged line is reported on standard error and skipped, so the others stay usable. A file of
/// another format, or with two different replies to one question, is refused.
inline reply_map read_replies(std::string_view bytes, fs::path const& path) {
  constexpr int max_damaged = 20;
  reply_map replies;
  int damaged = 0;
  auto const survive = [&](auto const& step) {
    try {
      step();
      return true;
    } catch (error const& failure) {
      if (++damaged > max_damaged) {
        throw error(fmt::format("{} has over {} damaged lines; it should hold one reply a line",
                                path.string(), max_damaged));
      }
      fmt::print(stderr, "warning: skipped a reply: {}\n", failure.what());
      return false;
    }
  };
  for_each_line(bytes, path, [&](std::string_view text, std::string const& origin) {
    json line;
    if (!survive([&] { line = parse_json(text, origin); })) return;
    if (line.contains("format")) reply_format.require(line, origin);
    std::pair<reply_key, model_reply> entry;
    if (!survive([&] { entry = decoding(origin, [&] { return read_reply(line, origin); }); }))
      return;
    if (replies.insert(entry).first->second.text != entry.second.text) {
      throw error(origin +
                  " answers the same prompt and repetition as an earlier line; remove one");
    }
  });
  return replies;
}

}  // namespace tourney::detail
