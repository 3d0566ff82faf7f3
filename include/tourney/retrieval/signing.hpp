#pragma once

// Needs OpenSSL: include it from .ipp files only.

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include <memory>
#include <string>
#include <string_view>

#include "tourney/support/digest.hpp"
#include "tourney/support/files.hpp"
#include "tourney/support/json.hpp"

namespace tourney::detail {

inline unsigned char* octets(std::string& bytes) {
  return reinterpret_cast<unsigned char*>(bytes.data());
}

inline unsigned char const* octets(std::string_view bytes) {
  return reinterpret_cast<unsigned char const*>(bytes.data());
}

inline std::string from_hex(std::string const& hex) {
  std::string bytes(hex.size() / 2, '\0');
  OPENSSL_hexstr2buf_ex(octets(bytes), bytes.size(), nullptr, hex.c_str(), '\0');
  ERR_clear_error();
  if (to_hex(bytes) != hex) throw damaged_value("it has a bad hexadecimal string");
  return bytes;
}

/// An Ed25519 key: a public one, or a private one with its public half.
class ed25519_key {
 public:
  enum class half { public_only, with_private };

  static ed25519_key generate() {
    return {EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), "OpenSSL cannot make an Ed25519 key"};
  }

  static ed25519_key from_public_hex(std::string const& hex, std::string const& origin) {
    std::string raw = decoding(origin, [&] { return from_hex(hex); });
    return {EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, octets(raw), raw.size()),
            origin + " is damaged: its key is not an Ed25519 key"};
  }

  static ed25519_key read_pem(fs::path const& file, half wanted) {
    std::string const pem = read_file(file, mebibyte);
    stream const in(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
    bool const secret = wanted == half::with_private;
    auto const read = secret ? PEM_read_bio_PrivateKey : PEM_read_bio_PUBKEY;
    return {read(in.get(), nullptr, nullptr, nullptr),
            file.string() + " is not a " + (secret ? "private" : "public") +
                " Ed25519 key in PEM form; `tourney corpus keys` makes a pair"};
  }

  [[nodiscard]] std::string pem(half wanted) const {
    stream const out(BIO_new(BIO_s_mem()), BIO_free);
    require(wanted == half::with_private
                ? PEM_write_bio_PrivateKey(out.get(), key(), nullptr, nullptr, 0, nullptr, nullptr)
                : PEM_write_bio_PUBKEY(out.get(), key()));
    char* text = nullptr;
    auto const size = static_cast<std::size_t>(BIO_get_mem_data(out.get(), &text));
    return {text, size};
  }

  [[nodiscard]] std::string public_hex() const {
    std::string raw(32, '\0');
    std::size_t size = raw.size();
    require(EVP_PKEY_get_raw_public_key(key(), octets(raw), &size));
    return to_hex(raw);
  }

  /// Names the key in messages and file names. Nothing is trusted for having this name.
  [[nodiscard]] std::string id() const { return public_hex().substr(0, 16); }

  [[nodiscard]] std::string sign(std::string_view bytes) const {
    context const state(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    std::string signature(64, '\0');
    std::size_t size = signature.size();
    require(EVP_DigestSignInit(state.get(), nullptr, nullptr, nullptr, key()));
    require(EVP_DigestSign(state.get(), octets(signature), &size, octets(bytes), bytes.size()));
    return signature;
  }

  [[nodiscard]] bool verifies(std::string_view bytes, std::string_view signature) const {
    context const state(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    require(EVP_DigestVerifyInit(state.get(), nullptr, nullptr, nullptr, key()));
    int const status = EVP_DigestVerify(state.get(), octets(signature), signature.size(),
                                        octets(bytes), bytes.size());
    ERR_clear_error();
    return status == 1;
  }

 private:
  using stream = std::unique_ptr<BIO, int (*)(BIO*)>;
  using context = std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)>;

  ed25519_key(EVP_PKEY* owned, std::string const& refusal) : key_(owned, EVP_PKEY_free) {
    ERR_clear_error();  // What is left in the queue would be blamed on the next TLS call.
    if (owned == nullptr || EVP_PKEY_get_id(owned) != EVP_PKEY_ED25519) throw error(refusal);
  }

  static void require(int status) {
    if (status != 1) throw error("OpenSSL failed on an Ed25519 key; check its configuration");
  }

  [[nodiscard]] EVP_PKEY* key() const { return key_.get(); }

  std::shared_ptr<EVP_PKEY> key_;
};

}  // namespace tourney::detail
