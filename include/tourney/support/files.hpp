#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "tourney/support/descriptor.hpp"
#include "tourney/support/entry.hpp"

namespace tourney::detail {

namespace fs = std::filesystem;

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// A file's bytes, unpacked if it is gzipped. More than `limit` of them is refused, and so is a
/// gzip stream that is cut short.
TOURNEY_ENTRY std::string read_file(fs::path const& path, std::size_t limit = 192 * mebibyte);

enum class durability {
  synced,  ///< Survives a power cut.
  cached   ///< Survives the process; for what is cheap to compute again.
};

/// A file that takes its name only when it is finished, so that a reader sees all of it or none.
/// Makes its folder, and gzips it if its name ends in ".gz".
class draft_file {
 public:
  TOURNEY_ENTRY explicit draft_file(fs::path path);
  draft_file(draft_file const&) = delete;
  draft_file& operator=(draft_file const&) = delete;
  ~draft_file() {
    if (!draft_.empty()) ::unlink(draft_.c_str());
  }

  TOURNEY_ENTRY void append(std::string_view bytes);
  TOURNEY_ENTRY void finish(durability keep);

 private:
  fs::path path_;
  fs::path draft_;  ///< Empty once it is finished.
  descriptor file_;
};

/// Writes a whole `draft_file`.
TOURNEY_ENTRY void publish(fs::path const& path, std::string_view bytes,
                           durability keep = durability::synced);

/// Makes `folder` and holds its only write lock while the result lives. A second writer is refused.
[[nodiscard]] TOURNEY_ENTRY descriptor lock_folder(fs::path const& folder);

/// The files of `folder` whose names end in one of `endings`, in order of name. Hidden ones, such
/// as an editor's, are left out.
TOURNEY_ENTRY std::vector<fs::path> files_in(fs::path const& folder,
                                             std::vector<std::string> const& endings);

/// `name` as one harmless path component; different names stay different.
TOURNEY_ENTRY std::string file_name_for(std::string_view name);

/// A file of lines that grows at its end and has one writer. A last line without its newline was
/// torn by a kill: it is dropped when the journal opens.
class journal {
 public:
  TOURNEY_ENTRY explicit journal(fs::path path);

  /// The whole lines that the file held when it opened.
  [[nodiscard]] std::vector<std::string> const& lines() const { return lines_; }

  TOURNEY_ENTRY void append(std::string line, durability keep = durability::synced);

 private:
  fs::path path_;
  descriptor file_;
  std::vector<std::string> lines_;
};

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/support/files.ipp"
#endif
