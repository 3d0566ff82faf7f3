#pragma once

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

#include "tourney/support/environment.hpp"
#include "tourney/support/error.hpp"
#include "tourney/support/text.hpp"

namespace tourney::detail {

struct url_parts {
  bool secure = false;
  std::string login;  ///< "user:password", still percent-encoded.
  std::string host;   ///< In lower case; an IPv6 address keeps its brackets.
  int port = 0;
  std::string path;
  std::string query;  ///< With its question mark.

  /// As in a Host header.
  [[nodiscard]] std::string authority() const {
    return port == (secure ? 443 : 80) ? host : host + ":" + std::to_string(port);
  }

  [[nodiscard]] std::string origin() const {
    return (secure ? "https://" : "http://") + authority();
  }

  /// Without an IPv6 address's brackets.
  [[nodiscard]] std::string bare_host() const {
    return host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
  }

  /// A name that RFC 6761 keeps for this host.
  [[nodiscard]] bool is_localhost() const {
    return ("." + host).ends_with(".localhost") || ("." + host).ends_with(".localhost.");
  }

  /// Whether a connection stays on this host, as one to the unspecified address does too. No name
  /// is looked up, since the answer could change before the connection is made.
  [[nodiscard]] bool is_loopback() const {
    if (in_addr four{}; ::inet_aton(host.c_str(), &four) != 0) {
      return four.s_addr == INADDR_ANY || ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET;
    }
    if (in6_addr six{}; ::inet_pton(AF_INET6, bare_host().c_str(), &six) == 1) {
      return IN6_IS_ADDR_LOOPBACK(&six) || IN6_IS_ADDR_UNSPECIFIED(&six) ||
             (IN6_IS_ADDR_V4MAPPED(&six) && six.s6_addr[12] == IN_LOOPBACKNET);
    }
    return is_localhost();
  }
};

/// `what` names the URL in errors, which never quote it: it may hold a password.
inline url_parts parse_url(std::string_view text, std::string const& what) {
  auto const require = [&](bool holds, char const* problem) {
    if (!holds) throw error(what + " " + problem + "; write it as in https://host:8443/path");
  };
  auto const take = [&](std::size_t size) {
    auto const taken = text.substr(0, size);
    text.remove_prefix(taken.size());
    return taken;
  };
  require(std::all_of(text.begin(), text.end(), [](char at) { return at > ' ' && at <= '~'; }),
          "holds a space or a character outside ASCII");
  auto const scheme = lower_case(take(text.find("://") + 3));
  require(scheme == "http://" || scheme == "https://", "must start with http:// or https://");
  url_parts url;
  url.secure = scheme == "https://";
  url.port = url.secure ? 443 : 80;
  auto authority = take(text.find_first_of("/?"));
  url.path = take(text.find('?'));
  url.query = text;
  if (auto const at = authority.rfind('@'); at != std::string_view::npos) {
    url.login = authority.substr(0, at);
    authority.remove_prefix(at + 1);
  }
  auto const colon = authority.find(':', authority.starts_with('[') ? authority.find(']') : 0);
  url.host = lower_case(authority.substr(0, colon));
  require(!url.host.empty(), "has no host");
  // Any other character might end the host sooner for the HTTP library than it does here.
  bool const bracketed = url.host.starts_with('[');
  require(bracketed == url.host.ends_with(']') &&
              url.bare_host().find_first_not_of(
                  bracketed ? "0123456789abcdef:." : "0123456789abcdefghijklmnopqrstuvwxyz.-_") ==
                  std::string::npos,
          "has no valid host");
  if (colon != std::string_view::npos) {
    auto const* const end = authority.data() + authority.size();
    auto const read = std::from_chars(authority.data() + colon + 1, end, url.port);
    require(read.ec == std::errc{} && read.ptr == end && url.port > 0 && url.port < 65536,
            "has no valid port");
  }
  return url;
}

/// Escapes all but RFC 3986's unreserved characters and those in `keep`.
inline std::string percent_encode(std::string_view text, std::string const& keep = "") {
  std::string const marks = "-._~" + keep;
  std::string escaped;
  for (char const letter : text) {
    auto const byte = static_cast<unsigned char>(letter);
    if ((byte < 128 && std::isalnum(byte) != 0) || marks.find(letter) != std::string::npos) {
      escaped += letter;
    } else {
      escaped += fmt::format("%{:02X}", byte);
    }
  }
  return escaped;
}

inline std::string percent_decode(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned byte = 0;
    auto const* const digits = text.data() + at + 1;
    bool const escape = text[at] == '%' && at + 2 < text.size() &&
                        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += escape ? static_cast<char>(byte) : text[at];
    at += escape ? 2 : 0;
  }
  return plain;
}

/// Call it for any request that carries a key.
inline void require_private_way(url_parts const& target) {
  if (target.secure || target.is_loopback()) return;
  throw error(
      fmt::format("a key or a --header would go to {} unencrypted; use https://, or reach "
                  "it through a tunnel on 127.0.0.1, or send neither",
                  target.origin()));
}

/// The proxy that the environment names for `target`, unless that is this host or NO_PROXY exempts
/// it.
inline std::optional<url_parts> proxy_for(url_parts const& target, environment const& variables) {
  auto const named =
      target.secure ? variables.first_of({"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"})
                    : variables.first_of({"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"});
  if (named.empty() || target.is_loopback()) return std::nullopt;
  auto const exempt = lower_case(variables.first_of({"no_proxy", "NO_PROXY"}));
  auto const host = "." + target.host;
  auto const host_and_port = host + ":" + std::to_string(target.port);
  for (std::size_t start = 0, end = 0; start < exempt.size(); start = end + 1) {
    end = std::min(exempt.find_first_of(", ", start), exempt.size());
    auto const entry = exempt.substr(start, end - start);
    if (entry == "*" || "[" + entry + "]" == target.host) return std::nullopt;
    auto const name = entry.find_first_not_of("*.");
    if (name == std::string::npos) continue;
    auto const suffix = "." + entry.substr(name);
    if (host.ends_with(suffix) || host_and_port.ends_with(suffix)) return std::nullopt;
  }
  std::string const what = target.secure ? "HTTPS_PROXY" : "HTTP_PROXY";
  auto const url = named.find("://") == std::string::npos ? "http://" + named : named;
  if (!lower_case(url).starts_with("http://")) {
    throw error(what + " or ALL_PROXY names a proxy that is not http://, the only kind supported");
  }
  return parse_url(url, what);
}

}  // namespace tourney::detail
