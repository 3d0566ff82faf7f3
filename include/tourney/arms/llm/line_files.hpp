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
    (sparse_text, settings),
    (sparse_text, turn),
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

inline std::string reply_line(reply_key const& key, model_reply const& reply,
                              std::string const& turn = {}) {
  return to_text(reply_format.write(reply_record{
      key.prompt_hash, key.repetition, key.provider, key.settings, turn, reply.model, reply.stop,
      reply.input_tokens, reply.output_tokens, reply.latency_seconds, reply.text}));
}

/// Names the layouts in which every line would seem damaged.
inline void require_json_lines(std::string_view bytes, fs::path const& path) {
  if (bytes.substr(0, 4).find('\0') != std::string_view::npos) {
    throw error(path.string() + " is UTF-16, or no text at all; save it as UTF-8");
  }
  bytes.remove_prefix(std::min(bytes.size(), bytes.find_first_not_of("\xEF\xBB\xBF \t\r\n")));
  bool const is_list = bytes.starts_with('[');
  if (is_list || bytes.starts_with("{\n") || bytes.starts_with("{\r")) {
    throw error(fmt::format(
        "{} holds {}, and must hold one object a line; `jq -c '{}'` converts it", path.string(),
        is_list ? "a JSON list" : "indented JSON", is_list ? ".[]" : "."));
  }
}

/// Calls `visit(line, origin)` for each line that is not blank.
template <class Visit>
void for_each_line(std::string_view bytes, fs::path const& path, Visit const& visit) {
  constexpr std::size_t max_line = 16 * mebibyte;
  for (std::size_t number = 1; !bytes.empty(); ++number) {
    auto const line = bytes.substr(0, bytes.find_first_of("\r\n"));
    bytes.remove_prefix(line.size());
    bytes.remove_prefix(std::min<std::size_t>(bytes.size(), bytes.starts_with("\r\n") ? 2 : 1));
    if (line.find_first_not_of(" \t") == std::string_view::npos) continue;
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
  std::string const bytes = read_file(path);
  require_json_lines(bytes, path);
  for_each_line(bytes, path, [&](std::string_view text, std::string const& origin) {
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

/// Replies that were joined to a file of prompts would be lost with it, so every line counts.
inline bool holds_only_prompts(std::string_view bytes, fs::path const& path) {
  bool all = true;
  for_each_line(bytes, path, [&](std::string_view text, std::string const& /*origin*/) {
    if (!all) return;
    json const line = json::parse(text, nullptr, false);
    all = line.contains("format") && line["format"] == prompt_format.name;
  });
  return all;
}

/// Tools print a hash in either case, and some pad it.
inline std::string hash_in(reply_record const& line) {
  auto hash = lower_case(line.prompt_hash);
  std::erase(hash, ' ');
  if (hash.size() != 64 || hash.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw damaged_value("its prompt_hash is not 64 hexadecimal digits");
  }
  return hash;
}

inline std::pair<reply_key, kept_reply> read_reply(json const& object, std::string const& origin) {
  auto const line = decode<reply_record>(object);
  auto const require_sane = [&](char const* name, auto amount) {
    if (!amount || (*amount >= 0 && *amount <= 1'000'000'000'000)) return;
    throw error(fmt::format("{} has {} out of range", origin, name));
  };
  require_sane("input_tokens", line.input_tokens);
  require_sane("output_tokens", line.output_tokens);
  require_sane("latency_seconds", line.latency_seconds);
  if (line.repetition < 1) throw damaged_value("repetitions are counted from 1");
  return {{hash_in(line), line.repetition, line.provider.value_or(""), line.settings},
          {{line.text, line.model, line.stop.value_or(stop_reason::done), line.input_tokens,
            line.output_tokens, line.latency_seconds},
           line.turn}};
}

struct replies_read {
  reply_map replies;
  std::string first_damage;  ///< Why a line was skipped, if any was.
};

/// A damaged line is reported on standard error and skipped, so the others stay usable. A file of
/// another format, or with two different replies to one question, is refused.
inline replies_read read_replies(std::string_view bytes, fs::path const& path) {
  constexpr int max_damaged = 20;
  require_json_lines(bytes, path);
  reply_map replies;
  std::string first_damage;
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
      if (first_damage.empty()) first_damage = failure.what();
      fmt::print(stderr, "warning: skipped a reply: {}\n", failure.what());
      return false;
    }
  };
  for_each_line(bytes, path, [&](std::string_view text, std::string const& origin) {
    json line;
    if (!survive([&] { line = parse_json(text, origin); })) return;
    if (line.contains("format")) reply_format.version_of(line, origin);
    std::pair<reply_key, kept_reply> entry;
    if (!survive([&] { entry = decoding(origin, [&] { return read_reply(line, origin); }); }))
      return;
    if (replies.insert(entry).first->second.text != entry.second.text) {
      throw error(origin +
                  " answers the same prompt and repetition as an earlier line; remove one");
    }
  });
  return {std::move(replies), first_damage};
}

}  // namespace tourney::detail
