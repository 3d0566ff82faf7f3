#pragma once

#include <openssl/sha.h>

#include <array>
#include <string>
#include <string_view>

namespace tourney::detail {

/// SHA-256, in lower-case hex.
inline std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<unsigned char const*>(bytes.data()), bytes.size(), digest.data());
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (unsigned const byte : digest) hex += {digits[byte / 16], digits[byte % 16]};
  return hex;
}

}  // namespace tourney::detail
