#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "tourney/support/entry.hpp"
#include "tourney/support/environment.hpp"
#include "tourney/support/error.hpp"

namespace tourney::detail {

using http_headers = std::map<std::string, std::string>;

/// Follows the tries of a request, each of which may cost money.
struct try_watch {
  std::function<void()> starting = [] {};  ///< Throws to keep the try from being sent.
  std::function<void(bool may_be_billed)> failed = [](bool) {};
};

struct http_request {
  std::string url;
  std::string body;
  http_headers headers{};
  /// Completes a copy of the request before each try, since signatures and tokens expire.
  std::function<void(http_request&)> authorize{};
  /// Those that it carries besides the headers and query parameters whose names say so.
  std::vector<std::string> secrets{};
  try_watch watch{};
};

struct http_response {
  int status = 0;
  std::string body{};
  http_headers headers{};  ///< With names in lower case.
  /// All of the request's. The body may quote them, so mask whatever is kept or shown of it.
  std::vector<std::string> secrets{};
};

struct http_options {
  double timeout_seconds = 300;  ///< For one try, from connecting to the last byte.
  int retries = 2;
  double longest_wait_seconds = 600;  ///< A server that asks for a longer one ends the request.
  std::filesystem::path ca_bundle{};
  std::filesystem::path client_certificate{};
  std::filesystem::path client_key{};  ///< If it is not in the certificate's file.
  environment variables{};
  std::function<void(double)> sleep = [](double seconds) {
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  };
};

/// A request that failed for good. It holds none of the request's secrets.
struct http_error : error {
  using error::error;
  int status = 0;           ///< 0 if no response came.
  std::string complaint{};  ///< The server's own words, and the parameter that it blames.
  bool lasting = false;     ///< Any other request to this server would fail too.
  double wait_seconds = 0;  ///< What the server asked for before the next one.
};

/// POSTs the body, as JSON unless the headers give a Content-Type, and gives the first response
/// with a 2xx status and no error in its body. Failures that may pass are tried again. Redirects
/// are never followed, since a key would follow them too.
TOURNEY_ENTRY http_response post_json(http_request const& request,
                                      http_options const& options = {});

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/support/http.ipp"
#endif
