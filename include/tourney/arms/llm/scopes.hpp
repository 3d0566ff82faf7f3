#pragma once

// Which provider an address, a key helper or a header is for. Slow to compile: include it from .ipp
// files only.

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "tourney/arms/llm/routes.hpp"

namespace tourney::detail {

/// Of a name such as "anthropic/claude-opus-4-8".
inline std::string provider_in(std::string const& name) {
  return lower_case(name.substr(0, name.find('/')));
}

struct scoped_value {
  std::string scope;  ///< "PROVIDER", "PROVIDER/MODEL", or empty.
  std::string value;

  explicit scoped_value(std::string const& given) : value(given) {
    auto const end = given.find_first_of("= ");
    if (end == std::string::npos || given[end] != '=') return;
    auto const provider = provider_in(given.substr(0, end));
    auto const is_it = [&](auto const& known) { return known.provider == provider; };
    if (std::none_of(routing::all.begin(), routing::all.end(), is_it)) return;
    scope = provider + given.substr(provider.size(), end - provider.size());
    value = given.substr(end + 1);
  }
};

/// Hands the values of the command line to one of the built-in providers that are asked.
class provider_scope {
 public:
  provider_scope(std::string name, std::set<std::string> all)
      : name_(std::move(name)), all_(std::move(all)) {
    all_.insert(name_);
  }

  /// With at most one base URL and one key helper, and no scopes.
  [[nodiscard]] model_options narrow(model_options options) const {
    // A local model alone has no address without the flag, so a bare one is its own.
    auto const is_local = [](std::string const& name) { return provider_in(name) == "local"; };
    auto const names_local = [&](std::string const& url) {
      return is_local(scoped_value(url).scope);
    };
    auto& urls = options.base_urls;
    if (std::any_of(all_.begin(), all_.end(), is_local) &&
        std::none_of(urls.begin(), urls.end(), names_local)) {
      for (auto& url : urls) url.insert(0, scoped_value(url).scope.empty() ? "local=" : "");
    }
    urls = only_value("--base-url", urls);
    options.key_helpers = only_value("--key-helper", options.key_helpers);
    options.headers = values("--header", options.headers);
    return options;
  }

 private:
  /// OpenAI's two protocols share an address and a key.
  [[nodiscard]] bool all_share_a_key() const {
    return std::all_of(all_.begin(), all_.end(), [&](std::string const& other) {
      return provider_in(other) == provider_in(name_) ||
             (other.starts_with("openai-") && name_.starts_with("openai-"));
    });
  }

  /// Errors never quote a value, which may hold a key.
  [[nodiscard]] std::vector<std::string> values(char const* flag,
                                                std::vector<std::string> const& given) const {
    std::vector<std::string> own;
    for (auto const& text : given) {
      scoped_value const entry(text);
      if (entry.scope.empty() && !all_share_a_key()) {
        throw error(fmt::format("{0} does not say which of {1} it is for; write {0} {2}=…", flag,
                                fmt::join(all_, " and "), provider_in(name_)));
      }
      if (entry.scope.starts_with(provider_in(name_) + "/") && !all_.contains(entry.scope)) {
        throw error(fmt::format("{} is for {}, but only {} will be asked", flag, entry.scope,
                                fmt::join(all_, " and ")));
      }
      if (entry.scope.empty() || entry.scope == name_ || entry.scope == provider_in(name_)) {
        own.push_back(entry.value);
      }
    }
    return own;
  }

  [[nodiscard]] std::vector<std::string> only_value(char const* flag,
                                                    std::vector<std::string> const& given) const {
    auto own = values(flag, given);
    if (own.size() > 1) throw error(fmt::format("{} is given twice for {}", flag, name_));
    return own;
  }

  std::string name_;
  std::set<std::string> all_;
};

}  // namespace tourney::detail
