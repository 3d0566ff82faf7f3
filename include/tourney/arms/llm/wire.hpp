#pragma once

// The bodies of the three protocols. Slow to compile: include it from .ipp files only.

#include <string>

#include "tourney/arms/llm/model_options.hpp"
#include "tourney/arms/llm/provider.hpp"
#include "tourney/support/json.hpp"

// No body sets a temperature: several current models refuse one.
namespace tourney::detail::wire {

/// Servers leave fields out or set them to null as they please, so both read as null.
inline json const& field(json const& object, char const* key) {
  static json const nothing;
  auto const found = object.find(key);
  return found == object.end() ? nothing : *found;
}

inline std::string text_at(json const& object, char const* key) {
  return optional_at<std::string>(object, key).value_or("");
}

inline std::optional<long long> tokens_at(json const& body, char const* key) {
  auto const& count = field(field(body, "usage"), key);
  if (!count.is_number() || count < 0 || count > 1e9) return std::nullopt;
  return count.get<long long>();
}

inline model_reply reply_with_usage(json const& body, char const* input, char const* output) {
  return {.text = {},
          .model = text_at(body, "model"),
          .input_tokens = tokens_at(body, input),
          .output_tokens = tokens_at(body, output)};
}

inline json user_turn(model_request const& request) {
  return json::array({{{"role", "user"}, {"content", request.prompt}}});
}

inline json strict_schema(model_request const& request) {
  return {{"name", "configs"}, {"strict", true}, {"schema", json::parse(request.schema)}};
}

/// Anthropic Messages.
inline json messages_body(model_request const& request, model_options const& options) {
  json body{{"max_tokens", options.max_output_tokens}, {"messages", user_turn(request)}};
  if (!request.schema.empty()) {
    json schema = json::parse(request.schema);
    if (json::json_pointer const list("/properties/configs"); schema.contains(list)) {
      schema[list].erase("minItems");  // Bounds on a length are refused.
      schema[list].erase("maxItems");
    }
    body["output_config"]["format"] = {{"type", "json_schema"}, {"schema", schema}};
  }
  if (!options.effort.empty()) {
    body["thinking"]["type"] = "adaptive";
    body["output_config"]["effort"] = options.effort;
  }
  return body;
}

inline model_reply messages_reply(json const& body) {
  auto reply = reply_with_usage(body, "input_tokens", "output_tokens");
  for (char const* cached : {"cache_read_input_tokens", "cache_creation_input_tokens"}) {
    auto const count = tokens_at(body, cached);
    if (count && reply.input_tokens) *reply.input_tokens += *count;
  }
  auto const& stop = body.at("stop_reason");
  // Reasons are added as the API grows, and only these two mean a whole answer.
  if (stop.is_string() && stop != "end_turn" && stop != "stop_sequence") {
    reply.stop = stop_reason::truncated;
  }
  if (stop == "schema_enforcement_failed") reply.stop = stop_reason::malformed;
  if (stop == "refusal") reply.stop = stop_reason::refused;
  for (auto const& block : field(body, "content")) {
    if (field(block, "type") == "text") reply.text += text_at(block, "text");
  }
  return reply;
}

/// OpenAI Chat Completions.
inline json chat_body(model_request const& request, model_options const& options) {
  json body{{"max_completion_tokens", options.max_output_tokens}, {"messages", user_turn(request)}};
  if (!request.schema.empty()) {
    body["response_format"] = {{"type", "json_schema"}, {"json_schema", strict_schema(request)}};
  }
  if (!options.effort.empty()) body["reasoning_effort"] = options.effort;
  return body;
}

inline model_reply chat_reply(json const& body) {
  auto reply = reply_with_usage(body, "prompt_tokens", "completion_tokens");
  auto const& choice = body.at("choices").at(0);
  auto const refusal = text_at(field(choice, "message"), "refusal");
  reply.text = text_at(field(choice, "message"), "content") + refusal;
  auto const& finish = field(choice, "finish_reason");
  if (finish == "length" || finish == "abort" || finish == "error")
    reply.stop = stop_reason::truncated;
  if (finish == "content_filter" || !refusal.empty()) reply.stop = stop_reason::refused;
  return reply;
}

/// OpenAI Responses, which would keep the prompt unless told not to.
inline json responses_body(model_request const& request, model_options const& options) {
  json body{{"max_output_tokens", options.max_output_tokens},
            {"input", request.prompt},
            {"store", false}};
  if (!request.schema.empty()) {
    body["text"]["format"] = strict_schema(request);
    body["text"]["format"]["type"] = "json_schema";
  }
  if (!options.effort.empty()) body["reasoning"]["effort"] = options.effort;
  return body;
}

inline model_reply responses_reply(json const& body) {
  auto reply = reply_with_usage(body, "input_tokens", "output_tokens");
  auto const status = body.at("status").get<std::string>();
  if (status == "incomplete") {
    bool const filtered = field(field(body, "incomplete_details"), "reason") == "content_filter";
    reply.stop = filtered ? stop_reason::refused : stop_reason::truncated;
  } else if (status != "completed") {
    throw error("the response is neither completed nor incomplete");
  }
  for (auto const& item : field(body, "output")) {
    if (field(item, "type") != "message" || field(item, "phase") == "commentary") continue;
    for (auto const& part : field(item, "content")) {
      if (field(part, "type") == "refusal") reply.stop = stop_reason::refused;
      reply.text += text_at(part, field(part, "type") == "refusal" ? "refusal" : "text");
    }
  }
  return reply;
}

struct protocol {
  json (*write)(model_request const&, model_options const&);
  model_reply (*read)(json const&);
};

inline constexpr protocol messages{messages_body, messages_reply};
inline constexpr protocol chat{chat_body, chat_reply};
inline constexpr protocol responses{responses_body, responses_reply};

}  // namespace tourney::detail::wire
