#pragma once

// What an error response says, and whether to try again. Include it from client.ipp only.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <random>

#include "tourney/support/http.hpp"
#include "tourney/support/json.hpp"
#include "tourney/support/url.hpp"

namespace tourney::detail {

inline std::string header_of(http_response const& response, char const* name) {
  auto const found = response.headers.find(name);
  return found == response.headers.end() ? "" : found->second;
}

struct server_complaint {
  std::string kind;
  std::string message;
};

/// Reads the error bodies of Anthropic, OpenAI, Google, AWS, llama.cpp and vLLM. Any other body is
/// its own message.
inline server_complaint complaint_in(http_response const& response) {
  constexpr std::size_t longest_parsed = 65536;
  auto const text = response.body.substr(0, longest_parsed);
  json const parsed = json::parse(text, nullptr, false);
  json const& body = parsed.is_array() && !parsed.empty() ? parsed[0] : parsed;
  json const& fields = body.contains("error") && body["error"].is_object() ? body["error"] : body;
  auto const first_of = [&](std::initializer_list<char const*> names,
                            std::string const& otherwise) {
    for (char const* name : names) {
      if (fields.contains(name) && fields[name].is_string()) return fields[name].get<std::string>();
    }
    return otherwise;
  };
  auto const amazon = header_of(response, "x-amzn-errortype");
  return {first_of({"code", "type", "status"}, amazon.substr(0, amazon.find(':'))),
          first_of({"message", "Message", "error_description", "error"}, text)};
}

/// The rule of Anthropic's and OpenAI's own clients.
inline bool may_pass(http_response const& response) {
  auto const advice = header_of(response, "x-should-retry");
  if (advice == "true" || advice == "false") return advice == "true";
  if (complaint_in(response).kind == "insufficient_quota") return false;
  int const status = response.status;
  return status == 408 || status == 409 || status == 429 || status >= 500;
}

/// The seconds that the server asks to wait, or 0.
inline double hinted_wait(http_response const& response) {
  auto const seconds = header_of(response, "retry-after");
  double wait = std::strtod(header_of(response, "retry-after-ms").c_str(), nullptr) / 1000;
  if (wait == 0) wait = std::strtod(seconds.c_str(), nullptr);
  if (std::tm date{};
      wait == 0 && ::strptime(seconds.c_str(), "%a, %d %b %Y %T", &date) != nullptr) {
    wait = std::difftime(::timegm(&date), std::time(nullptr));
  }
  return std::isfinite(wait) && wait > 0 ? wait : 0;
}

/// The seconds to wait after `tries` failures, or nothing if the server asks for too long.
inline std::optional<double> wait_after(int tries, http_response const& response, patience hints) {
  double const hint = hinted_wait(response);
  if (hint > 0 && hint <= hints.longest_seconds) return hint;
  if (hint > 0 && hints.then_give_up) return std::nullopt;
  std::random_device entropy;  // Clients that failed together should not come back together.
  return std::min(std::ldexp(0.25, tries), 8.0) *
         std::uniform_real_distribution(0.75, 1.0)(entropy);
}

inline std::string_view way_out_of(int status) {
  if (status >= 300 && status < 400) return "; redirects are not followed, so give the final URL";
  if (status == 401 || status == 403) return "; check the key and what it may use";
  if (status == 404) return "; check the model's name and the base URL";
  if (status == 407) return "; put user:password@ in the proxy's URL";
  if (status == 429) return "; check the quota, or ask less often";
  return status >= 500 ? "; try again later" : "";
}

/// Servers quote the keys that they refuse, and their words go to a terminal and into records.
inline std::string fit_to_show(std::string text, http_headers const& sent) {
  for (auto const& header : sent) {
    auto const name = lower_case(header.first);
    auto const names = [&](char const* word) { return name.find(word) != std::string::npos; };
    auto const secret = header.second.substr(header.second.rfind(' ') + 1);
    if (secret.size() < 4 || !(names("auth") || names("key") || names("token"))) continue;
    for (std::size_t at = 0; (at = text.find(secret, at)) != std::string::npos; at += 3) {
      text.replace(at, secret.size(), "***");
    }
  }
  std::replace_if(
      text.begin(), text.end(), [](unsigned char at) { return at < ' '; }, ' ');
  return text.substr(0, 400);
}

inline std::string explain(http_response const& response, http_headers const& sent) {
  auto const complaint = complaint_in(response);
  auto text = fmt::format("HTTP {}", response.status);
  auto const add = [&](std::string_view before, std::string const& part, std::string_view after) {
    if (!part.empty()) text += fmt::format("{}{}{}", before, fit_to_show(part, sent), after);
  };
  add(" ", complaint.kind, "");
  add(": ", complaint.message, "");
  for (char const* name : {"request-id", "x-request-id", "x-amzn-requestid"}) {
    add(" (request ", header_of(response, name), ")");
  }
  return text.append(way_out_of(response.status));
}

}  // namespace tourney::detail
