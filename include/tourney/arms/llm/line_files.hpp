#pragma once

// The files of prompts and of replies. Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <vector>

#include "tourney/arms/llm/question.hpp"
#include "tourney/records/file_format.hpp"
#include "tourney/support/digest.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

inline constexpr file_format prompt_format{"tourney-prompt"};
inline constexpr file_format reply_format{"tourney-reply"};

// clang-format off
struct prompt_record {
  BOOST_HANA_DEFINE_STRUCT(prompt_record,
    (std::string, prompt_hash),
    (int, repetition),
    (std::string, provider),
    (std::string, workload),
    (std::string, family),
    (std::string, prompt),
    (std::optional<json_text>, schema));
};

/// Scripts write replies too, so only the key, the model and the text are required.
struct reply_record {
  BOOST_HANA_DEFINE_STRUCT(reply_record,
    (std::string, prompt_hash),
    (int, repetition),
    (std::optional<std::string>, provider),
    (std::string, model),
    (std::optional<stop_reason>, stop),
    (std::optional<long long>, input_tokens),
    (std::optional<long long>, output_tokens),
    (std::optional<double>, latency_seconds),
    (std::string, text));
};
// clang-format on

inline reply_key key_of(question const& asked) {
  return {sha256(asked.request.prompt), asked.repetition, asked.provider};
}

/// Every line names its format, so that files can be joined and split with ordinary tools.
inline std::string prompt_line(question const& asked) {
  return to_text(prompt_format.write(prompt_record{key_of(asked).prompt_hash, asked.repetition,
                                                   asked.provider, asked.workload, asked.family,
                                                   asked.request.prompt, asked.request.schema}));
}

inline std::string reply_line(reply_key const& key, model_reply const& reply) {
  return to_text(reply_format.write(
      reply_record{key.prompt_hash, key.repetition, key.provider, reply.model, reply.stop,
                   reply.input_tokens, reply.output_tokens, reply.latency_seconds, reply.text}));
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
    auto const line = prompt_format.read<prompt_record>(parse_json(text, origin), origin);
    questions.push_back({line.provider,
                         line.workload,
                         line.family,
                         line.repetition,
                         {line.prompt, line.schema.value_or("")}});
    if (line.prompt_hash != key_of(questions.back()).prompt_hash) {
      throw error(origin + " has a prompt that does not match its hash; export the prompts again");
    }
  });
  if (questions.empty()) throw error(path.string() + " holds no prompts");
  return questions;
}

inline std::pair<reply_key, model_reply> read_reply(json const& object, std::string const& origin) {
  auto const line = decode<reply_record>(object);
  auto const require_sane = [&](char const* name, auto amount) {
    if (!amount || (*amount >= 0 && *amount <= 1'000'000'000'000)) return;
    throw error(fmt::format("{} has {} out of range", origin, name));
  };
  require_sane("input_tokens", line.input_tokens);
  require_sane("output_tokens", line.output_tokens);
  require_sane("latency_seconds", line.latency_seconds);
  return {{line.prompt_hash, line.repetition, line.provider.value_or("")},
          {line.text, line.model, line.stop.value_or(stop_reason::done), line.input_tokens,
           line.output_tokens, line.latency_seconds}};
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
    if (line.contains("format")) reply_format.version_of(line, origin);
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
