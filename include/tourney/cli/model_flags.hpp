#pragma once

#include <CLI/CLI.hpp>

#include "tourney/arms/llm/model_options.hpp"

namespace tourney::detail {

inline constexpr char const* model_flag_group = "Language model (docs/llm.md)";

/// The flags that choose and reach a live provider.
inline void add_provider_flags(CLI::App& app, model_options& options) {
  auto const add = [&](char const* name, auto& value, char const* help) {
    return app.add_option(name, value, help)->group(model_flag_group);
  };
  app.add_flag("--online", options.online,
               "Let prompts leave this host, for the providers that the arms declare")
      ->group(model_flag_group);
  add("--provider", options.provider,
      "Ask this one instead: anthropic, vertex, bedrock, openai-chat, openai-responses or local");
  add("--model", options.model, "Ask this model instead");
  auto const add_scoped = [&](char const* name, auto& values, std::string const& kind,
                              char const* help) {
    add(name, values, help)->type_name("[PROVIDER=]" + kind)->allow_extra_args(false);
  };
  add_scoped("--base-url", options.base_urls, "URL",
             "Send requests here, as in http://127.0.0.1:8080/v1");
  add_scoped("--key-helper", options.key_helpers, "COMMAND",
             "A shell command that prints the key or token");
  add_scoped("--header", options.headers, "HEADER",
             "Also send this header, as in 'X-Team: kernels'");
  add("--token-cap", options.token_cap, "Stop before input and output tokens could pass this total")
      ->check(CLI::PositiveNumber);
  add("--max-output-tokens", options.max_output_tokens,
      "The limit of one reply, reasoning included")
      ->check(CLI::Range(16, 1'000'000))
      ->capture_default_str();
  add("--effort", options.effort, "Reasoning effort, such as low, medium or high");
  app.add_flag("!--no-schema", options.schema, "Do not ask for structured output")
      ->group(model_flag_group);
  add("--request-timeout", options.http.timeout_seconds, "Seconds to wait for one try of a request")
      ->check(CLI::Range(0.01, 86400.0))
      ->capture_default_str();
  add("--retries", options.http.retries, "Further tries after a failure that may pass")
      ->check(CLI::Range(0, 10))
      ->capture_default_str();
  add("--ca-bundle", options.http.ca_bundle, "Trust these certificates (PEM), not the system's")
      ->check(CLI::ExistingFile);
  add("--client-cert", options.http.client_certificate, "Present this certificate (PEM)")
      ->check(CLI::ExistingFile);
  add("--client-key", options.http.client_key, "Its key, if that is in another file")
      ->check(CLI::ExistingFile);
}

/// The same, and --replies.
inline void add_model_flags(CLI::App& app, model_options& options) {
  app.add_option("--replies", options.replies, "Use these recorded replies, and ask no provider")
      ->type_name("FILE")
      ->group(model_flag_group);
  add_provider_flags(app, options);
}

}  // namespace tourney::detail
