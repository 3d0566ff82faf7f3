#pragma once

// Slow to compile: include it from .ipp files only.

#include <mutex>
#include <set>
#include <string>

#include "tourney/records/file_format.hpp"
#include "tourney/retrieval/signing.hpp"
#include "tourney/support/environment.hpp"

namespace tourney::detail {

/// The user's own. Empty if the environment names none.
inline fs::path settings_folder() {
  environment const variables;
  if (fs::path const named = variables.first_of({"XDG_CONFIG_HOME"}); !named.empty()) {
    return named / "tourney";
  }
  fs::path const home = variables.first_of({"HOME"});
  return home.empty() ? home : home / ".config/tourney";
}

inline constexpr file_format known_key_format{"tourney corpus key"};

struct known_key {
  BOOST_HANA_DEFINE_STRUCT(known_key, (std::string, folder), (std::string, key));
};

/// The key that a corpus had when this user last saw it. It is kept where those who can write to
/// the corpus cannot, and under two paths: the one given, in case the folder is replaced by a link,
/// and the one without links, in case it is next reached another way.
class known_keys {
 public:
  explicit known_keys(fs::path const& folder)
      : folder_(folder),
        paths_{(fs::absolute(folder) / "").lexically_normal(), fs::canonical(folder) / ""} {}

  [[nodiscard]] bool empty() const {
    return std::all_of(paths_.begin(), paths_.end(),
                       [&](fs::path const& path) { return key_at(path).empty(); });
  }

  void require_unchanged(ed25519_key const& key) const {
    for (auto const& path : paths_) {
      std::string const known = key_at(path);
      if (known.empty() || known == key.public_hex()) continue;
      throw error(fmt::format(
          "the key of the corpus in {0} has changed, from {1:.16} to {2}: whoever can write there "
          "may have replaced it. If its owner confirms the change, accept their public key with "
          "`tourney corpus verify {0} --corpus-key FILE`, or forget the old one by deleting {3}",
          folder_.string(), known, key.id(), file_for(path).string()));
    }
  }

  /// A corpus stays usable where nothing can be written, as on many clusters' nodes.
  void remember(ed25519_key const& key) const {
    try {
      if (settings_.empty()) throw error("HOME is not set");
      for (auto const& path : paths_) {
        if (key_at(path) == key.public_hex()) continue;
        known_key_format.save(file_for(path), known_key{path, key.public_hex()});
      }
    } catch (error const& failure) {
      static std::once_flag warned;
      std::call_once(warned, [&] {
        fmt::print(stderr,
                   "warning: the key of the corpus in {} cannot be remembered ({}), so a change of "
                   "it would go unseen; name it with --corpus-key, or set XDG_CONFIG_HOME\n",
                   folder_.string(), failure.what());
      });
    }
  }

 private:
  [[nodiscard]] fs::path file_for(fs::path const& path) const {
    return settings_ / "corpus-keys" / (short_digest(path.string()) + ".json");
  }

  [[nodiscard]] std::string key_at(fs::path const& path) const {
    std::error_code out_of_reach;  // Then `remember` says so.
    if (settings_.empty() || !fs::exists(file_for(path), out_of_reach)) return {};
    return known_key_format.load<known_key>(file_for(path)).key;
  }

  fs::path settings_ = settings_folder();
  fs::path folder_;
  std::set<fs::path> paths_;
};

}  // namespace tourney::detail
