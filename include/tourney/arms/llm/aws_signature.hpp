#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/chrono.h>
#include <fmt/ranges.h>
#include <openssl/hmac.h>

#include <ctime>
#include <vector>

#include "tourney/support/digest.hpp"
#include "tourney/support/http.hpp"
#include "tourney/support/url.hpp"

namespace tourney::detail {

struct aws_identity {
  std::string key_id;
  std::string secret;
  std::string session_token;  ///< Empty for a long-term key.
  std::string region;
};

inline std::vector<unsigned char> hmac_sha256(std::vector<unsigned char> const& key,
                                              std::string_view text) {
  std::vector<unsigned char> code(SHA256_DIGEST_LENGTH);
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
       reinterpret_cast<unsigned char const*>(text.data()), text.size(), code.data(), nullptr);
  return code;
}

/// Signs a POST without a query for Bedrock, by AWS Signature Version 4.
inline void sign_for_bedrock(http_request& request, aws_identity const& who, std::time_t now) {
  auto const url = parse_url(request.url, "the URL");
  auto const stamp = fmt::format("{:%Y%m%dT%H%M%SZ}", fmt::gmtime(now));
  http_headers covered{{"host", url.authority()}, {"x-amz-date", stamp}};
  if (!who.session_token.empty()) covered["x-amz-security-token"] = who.session_token;
  std::string lines;
  std::string names;
  for (auto const& header : covered) {
    lines += fmt::format("{}:{}\n", header.first, header.second);
    names += (names.empty() ? "" : ";") + header.first;
    request.headers[header.first] = header.second;
  }
  // The path is escaped a second time.
  auto const canonical = fmt::format("POST\n{}\n\n{}\n{}\n{}", percent_encode(url.path, "/"), lines,
                                     names, sha256(request.body));
  std::vector<std::string> const scope{stamp.substr(0, 8), who.region, "bedrock", "aws4_request"};
  auto const seed = "AWS4" + who.secret;
  std::vector<unsigned char> key(seed.begin(), seed.end());
  for (auto const& part : scope) key = hmac_sha256(key, part);
  auto const signature = hmac_sha256(key, fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", stamp,
                                                      fmt::join(scope, "/"), sha256(canonical)));
  request.headers["Authorization"] =
      fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={:02x}",
                  who.key_id, fmt::join(scope, "/"), names, fmt::join(signature, ""));
}

}  // namespace tourney::detail
