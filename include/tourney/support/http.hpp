#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <thread>

#include "tourney/support/environment.hpp"
#include "tourney/support/entry.hpp"
#include "tourney/support/error.hpp"

namespace tourney::detail {

using http_headers = std::map<std::string, std::string>;

struct http_request {
  std::string url;
  std::string body;
  http_headers headers{};
  /// Completes a copy of the request before each try, since signatures and tokens expire.
  std::function<void(http_request&)> authorize{};
};

struct http_response {
  int status = 0;
  std::string body{};
  http_headers headers{};  ///< With names in lower case.
};

/// What to do when a server asks for a long wait before the next try.
struct patience {
  double longest_seconds = 60;
  bool then_give_up = false;  ///< Otherwise a longer wait is replaced by the usual back-off.
};

struct http_options {
  double timeout_seconds = 300;  ///< For one try, from connecting to the last byte.
  int retries = 2;
  patience hints{};
  std::filesystem::path ca_bundle{};
  std::filesystem::path client_certificate{};
  std::filesystem::path client_key{};  ///< If it is not in the certificate's file.
  environment variables{};
  std::function<void(double)> sleep = [](double seconds) {
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  };
};

/// A request that failed for good. Its message holds no secret of the request's headers.
struct http_error : error {
  http_error(std::string const& message, int last_status) : error(message), status(last_status) {}
  int status;  ///< 0 if no response came.
};

/// POSTs the body, as JSON unless the headers give a Content-Type, and gives the first response
/// with a 2xx status. Failures that may pass are tried again. Redirects are never followed, since a
/// key would follow them too.
TOURNEY_ENTRY http_response post_json(http_request const& request,
                                      http_options const& options = {});

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/support/http.ipp"
#endif
