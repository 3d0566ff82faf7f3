#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "tourney/support/text.hpp"

namespace tourney::detail {

inline std::string to_hex(std::string_view bytes) {
  std::span const octets(reinterpret_cast<unsigned char const*>(bytes.data()), bytes.size());
  return fmt::format("{:02X}", fmt::join(octets, ""));
}

/// SHA-256, in lower-case hex.
inline std::string sha256(std::string_view bytes) {
  std::array<char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<unsigned char const*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return lower_case(to_hex({digest.data(), digest.size()}));
}

inline std::string short_digest(std::string_view bytes) { return sha256(bytes).substr(0, 16); }

}  // namespace tourney::detail
