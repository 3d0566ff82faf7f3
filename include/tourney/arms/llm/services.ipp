#pragma once

#include <algorithm>
#include <mutex>
#include <optional>

#include "tourney/arms/llm/routes.hpp"
#include "tourney/arms/llm/services.hpp"

namespace tourney::detail {

/// Asks one model of one built-in provider.
class service_client {
 public:
  service_client(routing::named_route const& kind, std::string model, model_options options)
      : kind_(kind), model_(std::move(model)), options_(std::move(options)) {}

  /// Worked out on first use, since exporting prompts and reading replies need no key.
  route const& way() {
    std::scoped_lock const lock(mutex_);
    if (!way_) way_ = plan();
    return *way_;
  }

  model_reply ask(model_request request) {
    constexpr std::size_t max_text_bytes = 2 * mebibyte;
    auto const& chosen = way();
    if (!options_.schema) request.schema.clear();
    json body = chosen.fields;
    body.update(chosen.protocol.write(request, options_));
    auto const response = send({chosen.url, to_text(body), chosen.headers, chosen.authorize});
    auto const origin = fmt::format("the answer of {}/{}", kind_.provider, model_);
    if (response.body.size() > max_text_bytes) {
      throw error(fmt::format("{} is over {} MiB long", origin, max_text_bytes / mebibyte));
    }
    return decoding(origin,
                    [&] { return chosen.protocol.read(parse_json(response.body, origin)); });
  }

 private:
  [[nodiscard]] route plan() const {
    auto planned = kind_.plan(model_, options_);
    bool const barred = planned.is_public && !options_.online && options_.provider.empty();
    // A gateway may know its callers by their certificates.
    if (!planned.authorize && !planned.missing_key.empty() &&
        options_.http.client_certificate.empty()) {
      throw error(fmt::format("there is no key; set {} or name a --key-helper{}",
                              planned.missing_key, barred ? ", and add --online" : ""));
    }
    auto const url = parse_url(planned.url, "the base URL");
    if (barred) throw error("add --online to send the prompts to " + url.host);
    proxy_for(url, options_.http.variables);  // So that a bad one is found before any run.
    for (auto const& header : options_.headers) {
      auto const colon = header.find(':');
      if (colon == 0 || colon == std::string::npos)
        throw error("write each --header as 'Name: value'");
      planned.headers[header.substr(0, colon)] = trimmed_key(header.substr(colon + 1));
    }
    return planned;
  }

  http_response send(http_request const& request) {
    auto http = options_.http;
    http.hints = way().protocol.hints;
    for (bool renewed = false;; renewed = true) {
      try {
        return post_json(request, http);
      } catch (http_error const& failure) {
        std::string const cause = failure.what();
        if (failure.status == 400 && options_.schema &&
            (cause.find("schema") != std::string::npos ||
             cause.find("format") != std::string::npos)) {
          throw error(cause + "; if the model has no structured output, add --no-schema");
        }
        // A token may expire before its time, which is worth one fresh one.
        if (failure.status != 401 || renewed || !way().renewable) throw;
        way().renewable->forget();
      }
    }
  }

  routing::named_route kind_;
  std::string model_;
  model_options options_;
  std::mutex mutex_;
  std::optional<route> way_;
};

TOURNEY_ENTRY any_provider connect_service(service const& declared, model_options const& options) {
  auto const wanted = lower_case(options.provider.empty() ? declared.provider : options.provider);
  auto const* const kind =
      std::find_if(routing::all.begin(), routing::all.end(),
                   [&](auto const& known) { return known.provider == wanted; });
  if (kind == routing::all.end()) {
    std::string names;
    for (auto const& known : routing::all) names += fmt::format(" {}", known.provider);
    throw error(
        fmt::format("there is no provider \"{}\"; give --provider one of:{}", wanted, names));
  }
  auto model = options.model;
  if (model.empty() && wanted == declared.provider) model = declared.model;
  if (model.empty())
    throw error(fmt::format("--provider {} needs --model, to name its model", wanted));
  auto const client = std::make_shared<service_client>(*kind, model, options);
  return {wanted + "/" + model, [client] { client->way(); },
          [client](model_request const& request) { return client->ask(request); }};
}

}  // namespace tourney::detail
