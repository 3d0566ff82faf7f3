#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "tourney/support/digest.hpp"
#include "tourney/support/environment.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

/// A file's bytes as they are, or nothing if it cannot be read.
inline std::optional<std::string> bytes_of(fs::path const& path) {
  std::ifstream const file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

/// Bytes by key, in a folder that any number of processes share without a lock. An entry appears by
/// rename and ends in a digest of its key and bytes, so a damaged one is simply absent. Past the
/// limit, those that were used longest ago go.
class compile_cache {
 public:
  compile_cache(fs::path folder, std::size_t most_bytes)
      : folder_(std::move(folder)), most_bytes_(most_bytes), unchecked_bytes_(most_bytes) {
    std::error_code failure;
    fs::create_directories(folder_, failure);
    if (failure || ::access(folder_.c_str(), W_OK) != 0) {
      throw error(fmt::format(
          "cannot write to the compile cache {}; set TOURNEY_CACHE_DIR to another folder",
          folder_.string()));
    }
  }

  explicit compile_cache(environment const& variables = {})
      : compile_cache(folder_in(variables), limit_in(variables)) {}

  [[nodiscard]] fs::path const& folder() const { return folder_; }

  [[nodiscard]] std::optional<std::string> find(std::string const& key) const {
    constexpr std::size_t seal_bytes = 64;
    auto bytes = bytes_of(path_of(key));
    if (!bytes || bytes->size() < seal_bytes) return std::nullopt;
    std::string const seal = bytes->substr(bytes->size() - seal_bytes);
    bytes->resize(bytes->size() - seal_bytes);
    if (seal != seal_of(key, *bytes)) return std::nullopt;
    std::error_code gone;
    fs::last_write_time(path_of(key), fs::file_time_type::clock::now(), gone);
    return bytes;
  }

  void keep(std::string const& key, std::string const& bytes) {
    publish(path_of(key), bytes + seal_of(key, bytes), durability::cached);
    // Listing the folder costs as much as it holds, so that waits for a sixteenth of the limit.
    if ((unchecked_bytes_ += bytes.size()) < most_bytes_ / 16) return;
    unchecked_bytes_ = 0;
    trim();
  }

 private:
  static constexpr char const* ending = ".tourney";

  static fs::path folder_in(environment const& variables) {
    if (auto own = variables.first_of({"TOURNEY_CACHE_DIR"}); !own.empty())
      return fs::absolute(own);
    if (auto all = variables.first_of({"XDG_CACHE_HOME"}); !all.empty())
      return fs::absolute(all) / "tourney";
    if (auto home = variables.first_of({"HOME"}); !home.empty())
      return fs::path(home) / ".cache/tourney";
    throw error("there is no HOME for the compile cache; set TOURNEY_CACHE_DIR");
  }

  static std::size_t limit_in(environment const& variables) {
    std::string const text = variables.first_of({"TOURNEY_CACHE_MB"});
    if (text.empty()) return 4096 * mebibyte;
    unsigned count = 0;
    auto const [end, failure] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (failure == std::errc() && end == text.data() + text.size() && count > 0)
      return count * mebibyte;
    throw error("TOURNEY_CACHE_MB must be a positive whole number of mebibytes, and is " + text);
  }

  static std::string seal_of(std::string const& key, std::string const& bytes) {
    return sha256(key + sha256(bytes));
  }

  [[nodiscard]] fs::path path_of(std::string const& key) const {
    return folder_ / (sha256(key) + ending);
  }

  /// Removes only what this class wrote: the folder may hold a user's files too.
  void trim() const {
    std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
    for (auto const& path : files_in(folder_, {ending})) {
      std::error_code gone;
      auto const bytes = fs::file_size(path, gone);
      if (!gone && path.stem().string().size() == 64)
        entries.emplace_back(fs::last_write_time(path, gone), bytes, path);
    }
    std::sort(entries.rbegin(), entries.rend());
    std::uintmax_t kept = 0;
    for (auto const& [used, bytes, path] : entries) {
      std::error_code gone;
      if ((kept += bytes) > most_bytes_ - most_bytes_ / 16) fs::remove(path, gone);
    }
  }

  fs::path folder_;
  std::size_t most_bytes_;
  std::atomic<std::size_t> unchecked_bytes_;
};

}  // namespace tourney::detail
