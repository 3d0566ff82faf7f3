#pragma once

// Slow to compile: include it from .ipp files only.

#include <unistd.h>

#include <cstdlib>
#include <string>

#include "tourney/retrieval/corpus_folder.hpp"
#include "tourney/retrieval/signing.hpp"

namespace tourney::detail {

/// The key that signs when none is named.
inline fs::path own_key_file() {
  fs::path const settings = settings_folder();
  if (settings.empty()) throw error("HOME is not set, so name a signing key with --key FILE");
  return settings / "signing-key";
}

inline fs::path public_key_file(fs::path private_key) { return private_key += ".pub"; }

/// A corpus is made to be copied around. `planned` is one that may not exist yet.
inline void require_outside_corpora(fs::path const& private_key, fs::path const& planned) {
  auto const resolved = [](fs::path const& path) {
    return fs::weakly_canonical(fs::absolute(path));
  };
  for (fs::path above = resolved(private_key); above.has_relative_path();) {
    above = above.parent_path();
    if (fs::exists(corpus_folder::head_file(above)) ||
        (!planned.empty() && above / "" == resolved(planned) / "")) {
      throw error(
          fmt::format("the private key {} would be shared with the corpus in {}; keep it "
                      "outside that folder, and name it with --key",
                      private_key.string(), above.string()));
    }
  }
}

/// Writes a file that only its owner has ever been able to read, unless one of that name exists.
inline void publish_secret(fs::path const& file, std::string const& secret) {
  fs::path const folder = fs::absolute(file).parent_path();
  std::error_code failure;
  fs::create_directories(folder, failure);
  std::string vault = folder / ".draft-XXXXXX";
  if (::mkdtemp(vault.data()) == nullptr) throw_errno("cannot write " + file.string());
  fs::path const draft = fs::path(vault) / "key";
  publish(draft, secret);
  fs::permissions(draft, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_hard_link(draft, file, failure);  // Unlike a rename, it never replaces a file.
  fs::remove_all(vault);
  if (failure && failure != std::errc::file_exists) {
    throw error(fmt::format("cannot write {}: {}", file.string(), failure.message()));
  }
}

/// The private key in `file`, which is made, with its public half beside it, if it is missing.
inline ed25519_key key_pair_at(fs::path const& file) {
  using half = ed25519_key::half;
  fs::path const public_file = public_key_file(file);
  bool const has_public = fs::exists(public_file);
  if (!fs::exists(file)) {
    if (has_public) {
      throw error(fmt::format("{} is there without {}; restore the one or remove the other",
                              public_file.string(), file.string()));
    }
    publish_secret(file, ed25519_key::generate().pem(half::with_private));
  }
  auto key = ed25519_key::read_pem(file, half::with_private);
  if (!has_public) publish(public_file, key.pem(half::public_only));
  return key;
}

/// The key in `named`, which must exist, or if that is empty the user's own, made on first use.
inline ed25519_key signer_for(fs::path const& folder, fs::path const& named) {
  fs::path const file = named.empty() ? own_key_file() : named;
  require_outside_corpora(file, folder);
  if (!named.empty()) return ed25519_key::read_pem(file, ed25519_key::half::with_private);
  if (!fs::exists(file)) fmt::print(stderr, "Making your signing key, {}\n", file.string());
  return key_pair_at(file);
}

}  // namespace tourney::detail
