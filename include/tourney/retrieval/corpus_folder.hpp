#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <charconv>
#include <string>
#include <utility>

#include "tourney/retrieval/contents_json.hpp"
#include "tourney/retrieval/known_keys.hpp"
#include "tourney/retrieval/signing.hpp"
#include "tourney/support/digest.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

inline constexpr file_format corpus_format{"tourney corpus"};
inline constexpr file_format signature_format{"tourney corpus signature"};

struct corpus_head {
  BOOST_HANA_DEFINE_STRUCT(corpus_head, (int, newest), (std::string, key));
};

struct corpus_signature {
  BOOST_HANA_DEFINE_STRUCT(corpus_signature, (std::size_t, bytes), (std::string, signature));
};

/// The generations of a corpus on disk. A writer publishes a signature, then its generation, then
/// corpus.json, so a reader needs no lock and a kill leaves nothing half done.
class corpus_folder {
 public:
  static constexpr std::size_t max_bytes = 192 * mebibyte;
  static constexpr int max_generations = 100'000;

  static fs::path head_file(fs::path const& folder) { return folder / "corpus.json"; }

  static bool exists(fs::path const& folder) {
    return fs::exists(head_file(folder)) || highest_present(folder) > 0;
  }

  static void require(fs::path const& folder) {
    if (exists(folder)) return;
    throw error(
        fmt::format("there is no corpus in {0}; make one with `tourney corpus build {0} "
                    "CAMPAIGN_OR_LANDSCAPE...`",
                    folder.string()));
  }

  /// Starts a corpus in `folder`, unless there is one. Needs the folder's lock.
  static void start(fs::path const& folder, ed25519_key const& signer) {
    if (!exists(folder)) write_head(folder, 0, signer);
  }

  /// Trusts the key in the file `public_key` or, if that is empty, the one in corpus.json, unless
  /// the folder had another when it was last seen.
  corpus_folder(fs::path folder, fs::path const& public_key)
      : folder_(std::move(folder)), head_(read_head(folder_)) {
    if (public_key.empty()) {
      known_.require_unchanged(key());
      return;
    }
    auto const named = ed25519_key::read_pem(public_key, ed25519_key::half::public_only);
    is_current_key_ = named.public_hex() == key().public_hex();
    head_.key = named;
  }

  /// For a writer, who has no reason to doubt a key of their own.
  corpus_folder(fs::path folder, ed25519_key const& own)
      : folder_(std::move(folder)), head_(read_head(folder_)) {
    if (key().public_hex() != own.public_hex()) known_.require_unchanged(key());
  }

  /// 0 if there is no generation yet.
  [[nodiscard]] int newest() const { return head_.newest; }
  [[nodiscard]] ed25519_key const& key() const { return head_.key; }

  /// Verifies and reads a generation; 0 means the newest.
  [[nodiscard]] generation read(int number) const {
    if (number == 0) number = std::max(newest(), 1);
    std::string const bytes = verified_bytes(number);
    // An earlier signer's key still verifies what it signed, and must not displace the later one.
    if (is_current_key_ || known_.empty()) known_.remember(key());
    return {number, sha256(bytes), read_contents(bytes, number, data_file(number).string())};
  }

  /// Publishes the next generation. Needs the folder's lock.
  void append(corpus_contents const& contents, ed25519_key const& signer) {
    int const number = newest() + 1;
    require_within_limit(number, folder_);
    std::string const bytes = generation_text(contents, number);
    if (bytes.size() > max_bytes) {
      throw error(fmt::format("the corpus would pass the limit of {} MiB; lower --keep or split it",
                              max_bytes / mebibyte));
    }
    write_signature(number, bytes, signer);
    publish(data_file(number), bytes);
    write_head(folder_, number, signer);
    head_ = {number, signer};
    known_.remember(signer);
  }

  /// Adds a signature to every generation that verifies, or fails at one that does not. Then makes
  /// `signer` the corpus's key. Needs the folder's lock.
  void countersign(ed25519_key const& signer) {
    for (int number = 1; number <= newest(); ++number) {
      std::string const bytes = verified_bytes(number);
      read_contents(bytes, number, data_file(number));
      write_signature(number, bytes, signer);
    }
    write_head(folder_, newest(), signer);
    head_.key = signer;
    known_.remember(signer);
  }

 private:
  struct head {
    int newest;
    ed25519_key key;
  };

  static int highest_present(fs::path const& folder) {
    constexpr std::string_view prefix = "generation-";
    int highest = 0;
    std::error_code unreadable;  // Then there is no corpus to be found.
    for (auto const& item : fs::directory_iterator(folder, unreadable)) {
      std::string const name = item.path().filename();
      if (!name.starts_with(prefix)) continue;
      int number = 0;
      auto const rest = std::from_chars(&name[prefix.size()], name.data() + name.size(), number);
      if (std::string_view(rest.ptr) == ".jsonl") highest = std::max(highest, number);
    }
    return highest;
  }

  static void require_within_limit(int number, fs::path const& where) {
    if (number <= max_generations) return;
    throw error(fmt::format("{} goes to generation {}, and the limit is {}; start a new corpus",
                            where.string(), number, max_generations));
  }

  static head read_head(fs::path const& folder) {
    std::string const file = head_file(folder);
    require(folder);
    if (!fs::exists(file)) throw error(file + " is missing; restore it from a copy");
    auto const stored = corpus_format.load<corpus_head>(file);
    int const newest = std::max(stored.newest, highest_present(folder));
    require_within_limit(newest, folder);
    return {newest, ed25519_key::from_public_hex(stored.key, file)};
  }

  static void write_head(fs::path const& folder, int newest, ed25519_key const& signer) {
    corpus_format.save(head_file(folder), corpus_head{newest, signer.public_hex()});
  }

  [[nodiscard]] fs::path data_file(int number) const {
    return folder_ / fmt::format("generation-{}.jsonl", number);
  }

  [[nodiscard]] fs::path signature_file(int number, ed25519_key const& signer) const {
    return folder_ / fmt::format("generation-{}.{}.sig", number, signer.id());
  }

  void write_signature(int number, std::string_view bytes, ed25519_key const& signer) const {
    signature_format.save(signature_file(number, signer),
                          corpus_signature{bytes.size(), to_hex(signer.sign(bytes))});
  }

  [[nodiscard]] std::string verified_bytes(int number) const {
    std::string const file = data_file(number);
    std::string const proof_file = signature_file(number, key());
    if (!fs::exists(file)) {
      throw error(fmt::format("generation {} is missing: there is no {}; {}", number, file,
                              newest() == 0 ? "add results with `tourney corpus build`" : way_out));
    }
    if (!fs::exists(proof_file)) {
      throw error(
          fmt::format("{} is not signed by the key {}: there is no {}; give the public key "
                      "of its signer with --corpus-key",
                      file, key().id(), proof_file));
    }
    auto const proof = signature_format.load<corpus_signature>(proof_file);
    std::string bytes = read_file(file, max_bytes);
    decoding(proof_file, [&] {
      auto const size = proof.bytes;
      std::string const signature = from_hex(proof.signature);
      if (size > bytes.size() || !key().verifies({bytes.data(), size}, signature)) {
        throw error(
            fmt::format("{} has changed since it was signed in {}; {}", file, proof_file, way_out));
      }
      if (size < bytes.size()) {
        throw error(
            fmt::format("{0} has junk after its records, which are intact; remove it with "
                        "`truncate -s {1} {0}`",
                        file, size));
      }
    });
    return bytes;
  }

  static constexpr std::string_view way_out =
      "restore it from a copy, or choose another with --corpus-generation (`tourney corpus verify` "
      "shows which are sound)";

  fs::path folder_;
  head head_;
  known_keys known_{folder_};
  bool is_current_key_ = true;  ///< The trusted key is the one in corpus.json.
};

}  // namespace tourney::detail
