#pragma once

// Where each built-in provider lives, and how it knows its callers. Slow to compile: include it
// from .ipp files only.

#include <array>
#include <memory>
#include <string>

#include "tourney/arms/llm/aws_signature.hpp"
#include "tourney/arms/llm/google_token.hpp"
#include "tourney/arms/llm/secret.hpp"
#include "tourney/arms/llm/wire.hpp"

namespace tourney::detail {

struct route {
  wire::protocol protocol;
  json fields;  ///< Added to each body.
  std::string url{};
  bool is_named = false;   ///< The command line gives the address.
  bool is_openai = false;  ///< OpenAI's limits apply, on schemas and on waits.
  http_headers headers{};
  std::vector<std::string> secrets{};              ///< Among those headers.
  std::function<void(http_request&)> authorize{};  ///< Empty without credentials.
  std::shared_ptr<secret_cache> renewable{};
  std::string
      missing_key{};  ///< What to set if there are no credentials; empty if none are needed.
};

// The options that these take have been narrowed to the one provider.
namespace routing {

inline std::string setting(model_options const& options, std::initializer_list<char const*> names) {
  return trimmed_key(options.http.variables.first_of(names));
}

/// People give a base URL with or without its version, and some give the whole endpoint.
inline void aim(route& way, model_options const& options, std::string const& from_environment,
                std::string const& public_base, std::string const& version,
                std::string const& tail) {
  way.is_named = !options.base_urls.empty();
  auto const& given = way.is_named ? options.base_urls.front() : from_environment;
  auto url = parse_url(way.is_named || !given.empty() ? given : public_base, "the base URL");
  if (!url.login.empty())
    throw error("the base URL holds a user name or password; give a key instead");
  while (url.path.ends_with('/')) url.path.pop_back();
  if (url.path.ends_with(tail)) url.path.resize(url.path.size() - tail.size());
  // An OpenAI base includes its version, whatever that is, so only a bare host gets the usual one.
  bool const claude_path = way.protocol.write == wire::messages.write;
  if (url.path.empty() || (claude_path && !url.path.ends_with(version))) url.path += version;
  way.url = url.origin() + url.path + tail + url.query;
}

/// Sends the key helper's output, or else `key` if there is one, in `header`.
inline void use_key(route& way, model_options const& options, std::string const& key,
                    std::string const& header = "Authorization") {
  if (!options.key_helpers.empty()) {
    way.renewable = std::make_shared<secret_cache>(
        [command = options.key_helpers.front()] { return run_key_helper(command); });
    way.renewable->get();
  }
  if (!way.renewable && key.empty()) return;
  way.authorize = [header, key, cache = way.renewable](http_request& request) {
    request.headers[header] =
        (header == "Authorization" ? "Bearer " : "") + (cache ? cache->get() : key);
  };
}

/// A region becomes part of a host name.
inline std::string region_from(model_options const& options,
                               std::initializer_list<char const*> names,
                               std::string const& otherwise) {
  auto region = lower_case(setting(options, names));
  if (region.empty()) region = otherwise;
  if (region.empty() ||
      region.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    throw error(fmt::format("set {} to the name of a region", *names.begin()));
  }
  return region;
}

inline route to_anthropic(std::string const& model, model_options const& options) {
  route way{wire::messages, {{"model", model}}};
  aim(way, options, setting(options, {"ANTHROPIC_BASE_URL"}), "https://api.anthropic.com", "/v1",
      "/messages");
  way.headers["anthropic-version"] = "2023-06-01";
  way.missing_key = "ANTHROPIC_API_KEY";
  auto const key = setting(options, {"ANTHROPIC_API_KEY"});
  if (key.empty() && options.key_helpers.empty()) {
    use_key(way, options, setting(options, {"ANTHROPIC_AUTH_TOKEN"}));
  } else {
    use_key(way, options, key, "x-api-key");
  }
  return way;
}

inline route to_vertex(std::string const& model, model_options const& options) {
  route way{wire::messages, {{"anthropic_version", "vertex-2023-10-16"}}};
  auto const project = setting(options, {"ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT"});
  if (project.empty()) throw error("set ANTHROPIC_VERTEX_PROJECT_ID to your Google Cloud project");
  auto const region = region_from(options, {"CLOUD_ML_REGION"}, "global");
  auto host = region == "global" ? "aiplatform" : region + "-aiplatform";
  if (region == "us" || region == "eu") host = "aiplatform." + region + ".rep";
  aim(way, options, setting(options, {"ANTHROPIC_VERTEX_BASE_URL"}),
      "https://" + host + ".googleapis.com", "/v1",
      fmt::format("/projects/{}/locations/{}/publishers/anthropic/models/{}:rawPredict",
                  percent_encode(project, ":"), region, percent_encode(model, "@")));
  way.missing_key = "GOOGLE_APPLICATION_CREDENTIALS or CLOUDSDK_AUTH_ACCESS_TOKEN";
  auto const token = setting(options, {"CLOUDSDK_AUTH_ACCESS_TOKEN"});
  auto const file = google_credentials_file(options.http.variables);
  if (token.empty() && options.key_helpers.empty() && !file.empty()) {
    google_token_request(file, 0);  // So that a bad file is found before any run.
    way.renewable = std::make_shared<secret_cache>(
        [file, http = options.http] { return fetch_google_token(file, http); });
  }
  use_key(way, options, token);
  return way;
}

inline route to_bedrock(std::string const& model, model_options const& options) {
  route way{wire::messages, {{"anthropic_version", "bedrock-2023-05-31"}}};
  aws_identity const who{setting(options, {"AWS_ACCESS_KEY_ID"}),
                         setting(options, {"AWS_SECRET_ACCESS_KEY"}),
                         setting(options, {"AWS_SESSION_TOKEN"}),
                         region_from(options, {"AWS_REGION", "AWS_DEFAULT_REGION"}, "")};
  aim(way, options, setting(options, {"ANTHROPIC_BEDROCK_BASE_URL"}),
      "https://bedrock-runtime." + who.region + ".amazonaws.com", "",
      "/model/" + percent_encode(model, ":") + "/invoke");
  way.missing_key = "AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
  use_key(way, options, setting(options, {"AWS_BEARER_TOKEN_BEDROCK"}));
  if (!way.authorize && !who.key_id.empty() && !who.secret.empty()) {
    way.authorize = [who](http_request& request) {
      sign_for_bedrock(request, who, std::time(nullptr));
    };
  }
  return way;
}

inline route to_openai(route way, std::string const& tail, model_options const& options) {
  aim(way, options, setting(options, {"OPENAI_BASE_URL", "OPENAI_API_BASE"}),
      "https://api.openai.com", "/v1", tail);
  way.is_openai = true;
  way.headers = {{"OpenAI-Organization", setting(options, {"OPENAI_ORG_ID"})},
                 {"OpenAI-Project", setting(options, {"OPENAI_PROJECT_ID"})}};
  std::erase_if(way.headers, [](auto const& header) { return header.second.empty(); });
  way.missing_key = "OPENAI_API_KEY (--provider local needs no key)";
  use_key(way, options, setting(options, {"OPENAI_API_KEY"}));
  return way;
}

inline route to_openai_chat(std::string const& model, model_options const& options) {
  return to_openai({wire::chat, {{"model", model}}}, "/chat/completions", options);
}

inline route to_openai_responses(std::string const& model, model_options const& options) {
  return to_openai({wire::responses, {{"model", model}}}, "/responses", options);
}

/// Never sends OpenAI's key. Older servers know the output limit only as `max_tokens`.
inline route to_local(std::string const& model, model_options const& options) {
  route way{wire::chat, {{"model", model}, {"max_tokens", options.max_output_tokens}}};
  if (options.base_urls.empty()) throw error("add --base-url, as in http://127.0.0.1:8080/v1");
  aim(way, options, "", "", "/v1", "/chat/completions");
  use_key(way, options, setting(options, {"LLAMA_API_KEY", "VLLM_API_KEY"}));
  return way;
}

struct named_route {
  std::string_view provider;
  route (*plan)(std::string const& model, model_options const& options);
};

inline constexpr std::array<named_route, 6> all{{{"anthropic", to_anthropic},
                                                 {"vertex", to_vertex},
                                                 {"bedrock", to_bedrock},
                                                 {"openai-chat", to_openai_chat},
                                                 {"openai-responses", to_openai_responses},
                                                 {"local", to_local}}};

}  // namespace routing
}  // namespace tourney::detail
