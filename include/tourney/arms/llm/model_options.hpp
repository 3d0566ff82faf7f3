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
  std::string base_url{};

  /// Requests cost money and carry kernel sources, so a key that happens to be in the environment
  /// is not enough to reach a public host. Naming a provider or a base URL is.
  bool online = false;

  std::string key_helper{};  ///< A shell command that prints a key or a token.
  long long token_cap = 0;   ///< Input and output together; 0 means no cap.
  int max_output_tokens = 8192;
  std::string effort{};  ///< How hard a reasoning model thinks; empty leaves it to the provider.
  bool schema = true;    ///< Ask for structured output.
  std::vector<std::string> headers{};  ///< For a gateway, each as "Name: value".
  http_options http{};
};

}  // namespace tourney::detail
