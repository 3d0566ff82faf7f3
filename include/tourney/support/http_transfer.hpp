#pragma once

// One try of one request. The only file that includes httplib; include it from http.ipp only.

#ifndef CPPHTTPLIB_OPENSSL_SUPPORT
#define CPPHTTPLIB_OPENSSL_SUPPORT
#endif
// With "Expect: 100-continue", a TLS peer that ignores it never gets the body.
#ifndef CPPHTTPLIB_EXPECT_100_THRESHOLD
#define CPPHTTPLIB_EXPECT_100_THRESHOLD 0
#endif

#include <fcntl.h>
#include <fmt/format.h>
#include <httplib.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <csignal>
#include <future>
#include <mutex>

#include "tourney/support/descriptor.hpp"
#include "tourney/support/files.hpp"
#include "tourney/support/http.hpp"
#include "tourney/support/url.hpp"

namespace tourney::detail {

inline constexpr std::size_t max_response_bytes = 64 * mebibyte;

struct transfer {
  http_response response{};
  std::string failure{};  ///< Why no whole response came.
  bool may_pass = true;
  bool may_have_arrived = false;
};

/// httplib renamed this accessor.
template <class Client>
SSL_CTX* tls_context_of(Client& client) {
  if constexpr (requires { client.tls_context(); }) {
    return static_cast<SSL_CTX*>(client.tls_context());
  } else {
    return client.ssl_context();
  }
}

inline void route_through(httplib::Client& client, url_parts const& proxy, bool tunnelled) {
  client.set_proxy(proxy.bare_host(), proxy.port);
  auto const colon = proxy.login.find(':');
  if (colon == std::string::npos) return;
  client.set_proxy_basic_auth(percent_decode(proxy.login.substr(0, colon)),
                              percent_decode(proxy.login.substr(colon + 1)));
  if (!tunnelled) return;
  // httplib would repeat the proxy's password inside the tunnel, to the origin. The handshake comes
  // between the two requests, so that is where it is forgotten.
  SSL_CTX_set_app_data(tls_context_of(client), &client);
  SSL_CTX_set_info_callback(tls_context_of(client), [](SSL const* session, int, int) {
    auto* owner = static_cast<httplib::Client*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(session)));
    owner->set_proxy_basic_auth("", "");
  });
}

/// Sends on a thread of its own, and cuts the connection at the deadline: httplib's time-outs bound
/// each read, not their sum. Gives false if the deadline passed.
inline bool send_within(double seconds, httplib::Client& client, httplib::Request& request,
                        httplib::Response& response, httplib::Error& failure) {
  std::mutex guard;
  descriptor connection;  // A duplicate, whose number cannot be reused while it is held.
  client.set_socket_options([&](int socket) {
    std::scoped_lock const lock(guard);
    connection = descriptor(::fcntl(socket, F_DUPFD_CLOEXEC, 0));
  });
  auto sent = std::async(std::launch::async, [&] {
    // A TLS write to a closed connection raises SIGPIPE. Blocked, it ends with this thread.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    if (!client.send(request, response, failure) && failure == httplib::Error::Success) {
      failure = httplib::Error::Connection;
    }
    client.stop();
  });
  bool const in_time =
      sent.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::ready;
  while (sent.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) {
    std::scoped_lock const lock(guard);
    ::shutdown(connection.get(), SHUT_RDWR);
  }
  sent.get();
  return in_time;
}

inline transfer failed_transfer(httplib::Error cause) {
  using httplib::Error;
  auto const words = httplib::to_string(cause);
  if (cause == Error::SSLLoadingCerts) {
    return {{}, "the CA bundle could not be loaded; it must hold certificates in PEM", false};
  }
  // By name, since a wrong host has a code of its own only in some versions.
  if (lower_case(words).find("verification") != std::string::npos) {
    return {{},
            "its TLS certificate is not trusted, or is for another host; name a private CA with "
            "--ca-bundle or SSL_CERT_FILE",
            false};
  }
  if (cause == Error::Read || cause == Error::Write)
    return {{}, "the connection was dropped", true, true};
  return {{}, fmt::format("no connection was made ({}); check the address and the network", words)};
}

inline transfer send_once(http_request const& request, url_parts const& url,
                          std::optional<url_parts> const& proxy, http_options const& options) {
  auto const& key = options.client_key.empty() ? options.client_certificate : options.client_key;
  httplib::Client client(url.origin(), options.client_certificate, key);
  if (!client.is_valid()) {
    return {
        {}, "no client could be set up; check the host, and any client certificate and key", false};
  }
  auto const limit = std::chrono::seconds(static_cast<long>(options.timeout_seconds) + 2);
  client.set_connection_timeout(std::min(limit, std::chrono::seconds(5)));
  client.set_read_timeout(limit);
  client.set_write_timeout(limit);
  auto const trusted =
      options.ca_bundle.empty()
          ? options.variables.first_of({"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"})
          : options.ca_bundle.string();
  if (!trusted.empty()) client.set_ca_cert_path(trusted);
  if (proxy) route_through(client, *proxy, url.secure);
  // Some resolvers would ask the network for a name such as "model.localhost".
  if (url.is_localhost() && url.host != "localhost") {
    client.set_hostname_addr_map({{url.host, "127.0.0.1"}});
  }

  transfer result;
  bool too_large = false;
  httplib::Request sent;
  sent.method = "POST";
  sent.path = (url.path.empty() ? "/" : url.path) + url.query;
  sent.body = request.body;
  sent.headers.insert(request.headers.begin(), request.headers.end());
  for (auto const& usual : http_headers{{"Content-Type", "application/json"},
                                        {"Host", url.authority()},
                                        {"User-Agent", "tourney"}}) {
    if (!sent.has_header(usual.first)) sent.headers.insert(usual);
  }
  sent.content_receiver = [&](char const* bytes, std::size_t size, auto, auto) {
    too_large = result.response.body.size() + size > max_response_bytes;
    if (!too_large) result.response.body.append(bytes, size);
    return !too_large;
  };
  httplib::Response received;
  auto failure = httplib::Error::Success;
  if (!send_within(options.timeout_seconds, client, sent, received, failure)) {
    return {{},
            fmt::format("no answer came within the time-out of {} s", options.timeout_seconds),
            true,
            true};
  }
  if (too_large) {
    return {{},
            fmt::format("its answer is over {} MiB long", max_response_bytes / mebibyte),
            false,
            true};
  }
  // A proxy's refusal is both a failure and a response.
  if (failure != httplib::Error::Success && received.status < 400) return failed_transfer(failure);
  result.response.status = received.status;
  for (auto const& header : received.headers) {
    result.response.headers[lower_case(header.first)] = header.second;
  }
  return result;
}

}  // namespace tourney::detail
