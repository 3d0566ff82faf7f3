#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tourney/support/http.hpp"

namespace tourney::detail {

/// Where replies come from, as the command line says.
struct model_options {
  std::filesystem::path replies{};  ///< Recorded replies, in place of any provider.

  // Each of these overrides what the arms declare, unless it is empty.
  std::string provider{};
  std::string model{};

  /// Requests cost money and carry kernel sources, so nothing in the environment is enough for
  /// them to leave this host. This is, and so is naming a provider or a base URL.
  bool online = false;

  // Each of these is for one provider, and may start with "PROVIDER=" or "PROVIDER/MODEL=".
  std::vector<std::string> base_urls{};
  std::vector<std::string> key_helpers{};  ///< Shell commands that print a key or a token.
  std::vector<std::string> headers{};      ///< For a gateway, each as "Name: value".

  long long token_cap = 0;  ///< Input and output together; 0 means no cap.
  int max_output_tokens = 8192;
  std::string effort{};  ///< How hard a reasoning model thinks; empty leaves it to the provider.
  bool schema = true;    ///< Ask for structured output.
  http_options http{};

  /// All that shapes a reply, besides its prompt and its model.
  [[nodiscard]] std::string settings() const {
    return "max_output_tokens=" + std::to_string(max_output_tokens) +
           " effort=" + (effort.empty() ? "default" : effort) +
           " schema=" + (schema ? "true" : "false");
  }
};

}  // namespace tourney::detail
