#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>

#include "tourney/arms/llm/routes.hpp"
#include "tourney/arms/llm/schemas.hpp"
#include "tourney/arms/llm/scopes.hpp"
#include "tourney/arms/llm/services.hpp"
#include "tourney/support/masking.hpp"

namespace tourney::detail {

inline routing::named_route const& route_named(std::string const& provider) {
  std::string names;
  for (auto const& known : routing::all) {
    if (known.provider == provider) return known;
    names += fmt::format(" {}", known.provider);
  }
  throw error(
      fmt::format("there is no provider \"{}\"; give --provider one of:{}", provider, names));
}

/// Asks one model of one built-in provider.
class service_client {
 public:
  service_client(std::string name, model_options options, std::set<std::string> all)
      : name_(std::move(name)), options_(std::move(options)), all_(std::move(all)) {}

  /// Worked out on first use, since exporting prompts and reading replies need no key.
  route const& way() {
    std::scoped_lock const lock(mutex_);
    if (!way_) way_ = plan();
    return *way_;
  }

  model_reply ask(model_request request, try_watch const& watch) {
    auto const& chosen = way();
    if (!options_.schema) request.schema.clear();
    bool const has_schema = !request.schema.empty();
    if (has_schema && chosen.is_openai) request.schema = within_openai_limits(request.schema);
    json body = chosen.fields;
    body.update(chosen.protocol.write(request, options_));
    auto const response =
        send({chosen.url, to_text(body), chosen.headers, authorizer(), chosen.secrets, watch},
             has_schema);
    auto reply = read(response);
    reply.text = masked(reply.text, response.secrets, request.prompt);
    reply.model = masked(reply.model, response.secrets, name_);
    return reply;
  }

 private:
  [[nodiscard]] route plan() const {
    auto const own = provider_scope(name_, all_).narrow(options_);
    auto planned = route_named(provider_in(name_)).plan(name_.substr(name_.find('/') + 1), own);
    auto const url = parse_url(planned.url, "the base URL");
    bool const barred =
        !url.is_loopback() && !planned.is_named && !own.online && own.provider.empty();
    // A gateway may know its callers by their certificates.
    if (!planned.authorize && !planned.missing_key.empty() && own.http.client_certificate.empty()) {
      throw error(fmt::format("there is no key; set {} or name a --key-helper{}",
                              planned.missing_key, barred ? ", and add --online" : ""));
    }
    if (barred) throw error("add --online to send the prompts to " + url.host);
    proxy_for(url, own.http.variables);  // So that a bad one is found before any run.
    for (auto const& header : own.headers) {
      auto const colon = header.find(':');
      if (colon == 0 || colon == std::string::npos)
        throw error("write each --header as 'Name: value'");
      // Gateways take keys under any name.
      planned.secrets.push_back(trimmed_key(header.substr(colon + 1)));
      planned.headers[header.substr(0, colon)] = planned.secrets.back();
    }
    if (planned.authorize || !planned.secrets.empty()) require_private_way(url);
    return planned;
  }

  [[nodiscard]] provider_lost lost(std::string_view cause) const {
    return provider_lost(fmt::format("stopped asking {}: {}", name_, cause));
  }

  std::function<void(http_request&)> authorizer() {
    return [this](http_request& request) {
      try {
        if (way().authorize) way().authorize(request);
      } catch (error const& failure) {
        throw lost(failure.what());
      }
    };
  }

  http_response send(http_request const& request, bool has_schema) {
    constexpr double longest_wait_of_openai = 120;
    auto http = options_.http;
    if (way().is_openai) http.longest_wait_seconds = longest_wait_of_openai;
    if (double const wait = busy_until_ - age_.seconds(); wait > 0) http.sleep(wait);
    for (bool renewed = false;; renewed = true) {
      try {
        return post_json(request, http);
      } catch (http_error const& failure) {
        // A token may expire before its time, which is worth one fresh one.
        if (failure.status == 401 && !renewed && way().renewable) {
          way().renewable->forget();
          continue;
        }
        if (has_schema && refuses_schema(failure, !options_.effort.empty())) {
          throw lost(std::string(failure.what()) +
                     "; to ask without structured output, add --no-schema");
        }
        if (failure.lasting) throw lost(failure.what());
        if (failure.wait_seconds > 0) busy_until_ = age_.seconds() + failure.wait_seconds;
        throw;
      } catch (campaign_stopped const&) {
        throw;
      } catch (error const& unsendable) {
        throw lost(unsendable.what());
      }
    }
  }

  /// Errors show the body's start, masked, and not a parser's message, which quotes it as it is.
  model_reply read(http_response const& response) {
    constexpr std::size_t max_text_bytes = 2 * mebibyte;
    auto const origin = "the answer of " + name_;
    if (response.body.size() > max_text_bytes) {
      throw error(fmt::format("{} is over {} MiB long", origin, max_text_bytes / mebibyte));
    }
    char const* fault = "is not valid JSON";
    try {
      json const body = parse_json(response.body, origin);
      fault = "holds no reply of its protocol";
      return decoding(origin, [&] { return way().protocol.read(body); });
    } catch (error const&) {
      throw error(fmt::format("{} {}; check the base URL. It starts: {}", origin, fault,
                              fit_to_show(response.body, response.secrets)));
    }
  }

  std::string name_;
  model_options options_;
  std::set<std::string> all_;
  std::mutex mutex_;
  std::optional<route> way_;
  stopwatch age_;
  std::atomic<double> busy_until_ = 0;  ///< The wait that a last try was asked for binds the next.
};

TOURNEY_ENTRY std::string service_name(service const& declared, model_options const& options) {
  auto const wanted = lower_case(options.provider.empty() ? declared.provider : options.provider);
  route_named(wanted);
  auto model = options.model;
  if (model.empty() && wanted == declared.provider) model = declared.model;
  if (model.empty())
    throw error(fmt::format("--provider {} needs --model, to name its model", wanted));
  return wanted + "/" + model;
}

TOURNEY_ENTRY any_provider connect_service(std::string const& name, model_options const& options,
                                           std::set<std::string> const& all) {
  auto const client = std::make_shared<service_client>(name, options, all);
  return {name, [client] { client->way(); },
          [client](model_request const& request, try_watch const& watch) {
            return client->ask(request, watch);
          }};
}

}  // namespace tourney::detail
