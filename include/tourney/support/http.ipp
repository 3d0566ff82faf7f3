#pragma once

#include <sstream>

#include "tourney/support/http.hpp"
#include "tourney/support/http_failures.hpp"
#include "tourney/support/http_transfer.hpp"

namespace tourney::detail {

inline void require_plain_headers(http_headers const& headers) {
  for (auto const& header : headers) {
    auto const line = header.first + header.second;
    if (std::any_of(line.begin(), line.end(), [](char at) { return at < ' ' || at > '~'; })) {
      throw error(
          fmt::format("the {} header holds a line break or a character outside ASCII; if it is a "
                      "key, copy it again",
                      fit_to_show(header.first, {})));
    }
  }
}

/// A header's secret is its last word, which leaves out a scheme such as "Bearer".
inline std::vector<std::string> secrets_of(http_request const& request, url_parts const& url) {
  auto secrets = request.secrets;
  auto const consider = [&](std::string const& name, std::string const& value) {
    for (char const* word : {"auth", "key", "token", "secret", "password", "sig", "code"}) {
      if (lower_case(name).find(word) != std::string::npos) return secrets.push_back(value);
    }
  };
  for (auto const& [name, value] : request.headers)
    consider(name, value.substr(value.rfind(' ') + 1));
  std::istringstream parameters(url.query);
  for (std::string pair; std::getline(parameters, pair, '&');) {
    auto const equals = pair.find('=');
    if (equals != std::string::npos) consider(pair.substr(0, equals), pair.substr(equals + 1));
  }
  return secrets;
}

TOURNEY_ENTRY http_response post_json(http_request const& request, http_options const& options) {
  constexpr double longest_silent_wait = 10;
  auto const url = parse_url(request.url, "the URL");
  if (!url.login.empty()) throw error("the URL holds a user name or password; give a key instead");
  auto const proxy = proxy_for(url, options.variables);
  for (int tries = 1;; ++tries) {
    auto complete = request;
    if (request.authorize) request.authorize(complete);
    require_plain_headers(complete.headers);
    auto secrets = secrets_of(complete, url);
    if (!secrets.empty()) require_private_way(url);
    if (proxy) secrets.push_back(proxy->login.substr(proxy->login.find(':') + 1));
    request.watch.starting();
    auto result = send_once(complete, url, proxy, options);
    auto& response = result.response;
    response.secrets = std::move(secrets);
    if (succeeded(response)) return std::move(response);

    auto const failure = result.failure.empty()
                             ? failure_of(response, options)
                             : try_failure{result.failure, result.may_pass, result.may_have_arrived,
                                           !result.may_have_arrived};
    request.watch.failed(failure.may_be_billed);
    if (tries > options.retries || !failure.may_pass) {
      http_error last(fmt::format("{}{}{} failed{}: {}", url.origin(), url.path,
                                  proxy ? ", through the proxy " + proxy->authority() + "," : "",
                                  tries > 1 ? fmt::format(" {} times", tries) : "", failure.cause));
      last.status = failure.status;
      last.complaint = failure.complaint;
      last.lasting = failure.lasting;
      last.wait_seconds = failure.wait_seconds;
      throw last;
    }
    if (failure.wait_seconds > longest_silent_wait) {
      fmt::print(stderr, "waiting {:.0f} s, as {} asks\n", failure.wait_seconds, url.host);
    }
    options.sleep(failure.wait_seconds > 0 ? failure.wait_seconds : back_off(tries));
  }
}

}  // namespace tourney::detail
