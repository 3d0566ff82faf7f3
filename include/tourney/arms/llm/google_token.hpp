#pragma once

// Access tokens from a Google credentials file. Slow to compile: include it from .ipp files only.

#include <openssl/evp.h>
#include <openssl/pem.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <memory>

#include "tourney/arms/llm/secret.hpp"
#include "tourney/support/files.hpp"
#include "tourney/support/http.hpp"
#include "tourney/support/json.hpp"
#include "tourney/support/url.hpp"

namespace tourney::detail {

inline constexpr char const* google_token_url = "https://oauth2.googleapis.com/token";

/// The file that the user names, or else gcloud's if it exists, or else an empty path.
inline fs::path google_credentials_file(environment const& variables) {
  auto named = variables.first_of({"GOOGLE_APPLICATION_CREDENTIALS"});
  if (!named.empty()) return named;
  fs::path folder = variables.first_of({"CLOUDSDK_CONFIG"});
  auto const home = variables.first_of({"HOME"});
  if (folder.empty() && !home.empty()) folder = fs::path(home) / ".config/gcloud";
  auto const file = folder / "application_default_credentials.json";
  return !folder.empty() && fs::exists(file) ? file : fs::path();
}

inline std::string base64url(std::string_view bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<unsigned char const*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  text.resize(text.find_first_of(std::string_view("=\0", 2)));
  std::replace(text.begin(), text.end(), '+', '-');
  std::replace(text.begin(), text.end(), '/', '_');
  return text;
}

inline std::string sign_rs256(std::string const& pem, std::string const& text,
                              std::string const& origin) {
  std::unique_ptr<BIO, decltype(&BIO_free)> const source(BIO_new_mem_buf(pem.c_str(), -1),
                                                         BIO_free);
  std::string no_passphrase;  // Without one, OpenSSL would ask on the terminal.
  std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> const key(
      PEM_read_bio_PrivateKey(source.get(), nullptr, nullptr, no_passphrase.data()), EVP_PKEY_free);
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> const signer(EVP_MD_CTX_new(),
                                                                       EVP_MD_CTX_free);
  std::string signature(key ? EVP_PKEY_get_size(key.get()) : 0, '\0');
  std::size_t size = signature.size();
  if (!key || EVP_DigestSignInit(signer.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSign(signer.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     reinterpret_cast<unsigned char const*>(text.data()), text.size()) != 1) {
    throw error(origin + " has a private_key that cannot sign; download the file again");
  }
  return signature.substr(0, size);
}

/// The request that trades a credentials file for a token.
inline http_request google_token_request(fs::path const& path, std::time_t now) {
  auto const origin = path.string();
  // A parser's message would quote the file's secrets.
  json const file = json::parse(read_file(path, mebibyte), nullptr, false);
  auto const text = [&](char const* key) {
    if (file.contains(key) && file[key].is_string()) return file[key].get<std::string>();
    throw error(fmt::format("{} is not a Google credentials file: it has no \"{}\"", origin, key));
  };
  http_request request{file.contains("token_uri") ? text("token_uri") : google_token_url,
                       "",
                       {{"Content-Type", "application/x-www-form-urlencoded"}}};
  require_private_way(parse_url(request.url, "the token_uri of " + origin));
  if (text("type") == "authorized_user") {
    request.body = "grant_type=refresh_token";
    for (char const* key : {"client_id", "client_secret", "refresh_token"}) {
      request.body += fmt::format("&{}={}", key, percent_encode(text(key)));
    }
    request.secrets = {text("client_secret"), text("refresh_token")};
    return request;
  }
  if (text("type") != "service_account") {
    throw error(origin +
                " is neither a service account nor an authorized user; add --key-helper 'gcloud "
                "auth print-access-token'");
  }
  json const header{{"typ", "JWT"}, {"alg", "RS256"}, {"kid", text("private_key_id")}};
  json const claims{{"iss", text("client_email")},
                    {"scope", "https://www.googleapis.com/auth/cloud-platform"},
                    {"aud", google_token_url},
                    {"iat", now},
                    {"exp", now + 3600}};
  auto const payload = base64url(to_text(header)) + "." + base64url(to_text(claims));
  request.secrets = {payload + "." + base64url(sign_rs256(text("private_key"), payload, origin))};
  request.body = fmt::format("grant_type={}&assertion={}",
                             percent_encode("urn:ietf:params:oauth:grant-type:jwt-bearer"),
                             request.secrets[0]);
  return request;
}

inline timed_secret fetch_google_token(fs::path const& path, http_options const& options) {
  constexpr double renew_early_seconds = 225;
  auto const response = post_json(google_token_request(path, std::time(nullptr)), options);
  json body = json::parse(response.body, nullptr, false);
  if (!body.contains("access_token") || !body["access_token"].is_string()) {
    throw error("the token service of " + path.string() + " answered without an access_token");
  }
  auto const& life = body["expires_in"];
  double seconds = life.is_number() ? life.get<double>() : 0;
  if (life.is_string()) seconds = std::strtod(life.get<std::string>().c_str(), nullptr);
  return {body["access_token"], seconds - renew_early_seconds};
}

}  // namespace tourney::detail
