#pragma once

// What an error response says, and whether to try again. Include it from http.ipp only.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <random>

#include "tourney/support/http.hpp"
#include "tourney/support/json.hpp"
#include "tourney/support/masking.hpp"

namespace tourney::detail {

inline std::string header_of(http_response const& response, char const* name) {
  auto const found = response.headers.find(name);
  return found == response.headers.end() ? "" : found->second;
}

struct server_complaint {
  bool is_stated = false;  ///< The body says that it is an error, whatever the status.
  std::string kind{};
  std::string message{};
  std::string parameter{};
  int code = 0;  ///< The status that some servers repeat in the body.
};

/// Reads the error bodies of Anthropic, OpenAI, Google, AWS, llama.cpp and vLLM. Any other body is
/// its own message.
inline server_complaint complaint_in(http_response const& response) {
  constexpr std::size_t longest_parsed = 65536;
  auto const text = response.body.substr(0, longest_parsed);
  json const parsed = json::parse(text, nullptr, false);
  json const& body = parsed.is_array() && !parsed.empty() ? parsed[0] : parsed;
  bool const nested = body.contains("error") && body["error"].is_object() && !body["error"].empty();
  json const& fields = nested ? body["error"] : body;
  auto const first_of = [&](std::initializer_list<char const*> names,
                            std::string const& otherwise) {
    for (char const* name : names) {
      if (fields.contains(name) && fields[name].is_string()) return fields[name].get<std::string>();
    }
    return otherwise;
  };
  auto const amazon = header_of(response, "x-amzn-errortype");
  bool const numbered = fields.contains("code") && fields["code"].is_number() &&
                        fields["code"] >= 400 && fields["code"] < 600;
  return {nested || !first_of({"error"}, "").empty() || first_of({"type"}, "") == "error" ||
              first_of({"object"}, "") == "error",
          first_of({"code", "type", "status"}, amazon.substr(0, amazon.find(':'))),
          first_of({"message", "Message", "error_description", "error"}, text),
          first_of({"param"}, ""), numbered ? fields["code"].get<int>() : 0};
}

/// A gateway that has sent its status before the model answers reports a failure in the body.
inline bool succeeded(http_response const& response) {
  return response.status >= 200 && response.status < 300 && !complaint_in(response).is_stated;
}

/// The status that an error under a 2xx one would otherwise have had, where that can be told.
inline int status_meant(http_response const& response, server_complaint const& complaint) {
  if (response.status >= 300) return response.status;
  if (complaint.code != 0) return complaint.code;
  static std::map<std::string, int> const statuses{{"invalid_request_error", 400},
                                                   {"authentication_error", 401},
                                                   {"invalid_api_key", 401},
                                                   {"billing_error", 402},
                                                   {"permission_error", 403},
                                                   {"not_found_error", 404},
                                                   {"model_not_found", 404},
                                                   {"rate_limit_error", 429},
                                                   {"rate_limit_exceeded", 429},
                                                   {"insufficient_quota", 429},
                                                   {"api_error", 500},
                                                   {"server_error", 500},
                                                   {"overloaded_error", 529}};
  auto const known = statuses.find(complaint.kind);
  return known == statuses.end() ? response.status : known->second;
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

/// The seconds to wait after `tries` failures, where the server asks for none.
inline double back_off(int tries) {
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

struct try_failure {
  std::string cause;
  bool may_pass = false;       ///< It is worth another try.
  bool may_be_billed = false;  ///< The model may have done the work.
  bool lasting = false;        ///< Any other request would fail too.
  int status = 0;
  std::string complaint{};
  double wait_seconds = 0;
};

/// Tries again by the rule of Anthropic's and OpenAI's own clients.
inline try_failure failure_of(http_response const& response, http_options const& options) {
  auto const complaint = complaint_in(response);
  int const status = status_meant(response, complaint);
  auto const is_any = [&](std::initializer_list<int> statuses) {
    return std::find(statuses.begin(), statuses.end(), status) != statuses.end();
  };
  auto const shown = [&](std::string_view before, std::string const& part, std::string_view after) {
    if (part.empty()) return std::string();
    return fmt::format("{}{}{}", before, fit_to_show(part, response.secrets), after);
  };
  bool const quota_spent = complaint.kind == "insufficient_quota";
  auto const advice = header_of(response, "x-should-retry");
  bool const passing = !quota_spent && (is_any({408, 409, 429}) || status >= 500);
  try_failure failure{
      .cause = fmt::format("HTTP {}{}{}{}", response.status,
                           response.status < 300 ? ", with an error in its body" : "",
                           shown(" ", complaint.kind, ""), shown(": ", complaint.message, "")),
      .may_pass = advice == "true" || (advice != "false" && passing),
      .may_be_billed = status < 300 || is_any({408, 424}) || (status >= 500 && !is_any({503, 529})),
      .lasting = quota_spent || status / 100 == 3 || is_any({401, 402, 403, 404, 405, 407}),
      .status = status,
      .complaint = shown("", complaint.message, " ") + shown("", complaint.parameter, "")};
  for (char const* name : {"request-id", "x-request-id", "x-amzn-requestid"}) {
    failure.cause += shown(" (request ", header_of(response, name), ")");
  }
  if (failure.may_pass) failure.wait_seconds = hinted_wait(response);
  if (failure.wait_seconds > options.longest_wait_seconds) {
    failure.cause += fmt::format("; it asks for a wait of {:.0f} s, and the limit is {:.0f} s",
                                 failure.wait_seconds, options.longest_wait_seconds);
    failure.may_pass = false;
    failure.lasting = true;
  }
  failure.cause += way_out_of(status);
  return failure;
}

}  // namespace tourney::detail
