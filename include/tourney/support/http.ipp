#pragma once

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

TOURNEY_ENTRY http_response post_json(http_request const& request, http_options const& options) {
  auto const url = parse_url(request.url, "the URL");
  if (!url.login.empty()) throw error("the URL holds a user name or password; give a key instead");
  auto const proxy = proxy_for(url, options.variables);
  for (int tries = 1;; ++tries) {
    auto complete = request;
    if (request.authorize) request.authorize(complete);
    require_plain_headers(complete.headers);
    auto result = send_once(complete, url, proxy, options);
    auto& response = result.response;
    if (response.status >= 200 && response.status < 300) return std::move(response);
    bool const answered = result.failure.empty();
    auto const wait = wait_after(tries, response, options.hints);
    if (tries > options.retries || !wait || !(answered ? may_pass(response) : result.may_pass)) {
      throw http_error(fmt::format("{}{}{} failed{}: {}", url.origin(), url.path,
                                   proxy ? ", through the proxy " + proxy->authority() + "," : "",
                                   tries > 1 ? fmt::format(" {} times", tries) : "",
                                   answered ? explain(response, complete.headers) : result.failure),
                       response.status);
    }
    options.sleep(*wait);
  }
}

}  // namespace tourney::detail
