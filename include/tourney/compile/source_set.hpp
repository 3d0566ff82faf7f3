#pragma once

// Slow to compile: include it from .ipp files only.

#include <map>
#include <string>
#include <vector>

#include "tourney/compile/cache.hpp"

namespace tourney::detail {

/// The files after the colon of a rule for make.
inline std::vector<std::string> prerequisites_in(std::string const& rule) {
  std::vector<std::string> paths(1);
  for (std::size_t at = rule.find(": ") + 1; at < rule.size(); ++at) {
    bool const escaped = rule[at] == '\\' && at + 1 < rule.size();
    char const letter = rule[at += escaped ? 1 : 0];
    if (letter != '\n' && (letter != ' ' || escaped)) {
      paths.back() += letter;
    } else if (!paths.back().empty()) {
      paths.emplace_back();
    }
  }
  if (paths.back().empty()) paths.pop_back();
  return paths;
}

/// A header and all that it includes, as they were when this was made.
class source_set {
 public:
  explicit source_set(std::vector<std::string> const& paths) {
    std::string all;
    for (auto const& path : paths) {
      auto const written = written_at(path);
      auto const bytes = bytes_of(path);
      files_.push_back(
          {fs::path(path).lexically_normal(), bytes ? sha256(*bytes) : "absent", written});
      all += files_.back().digest;
    }
    digest_ = sha256(all);
  }

  /// Of their contents alone, so that a moved project keeps it.
  [[nodiscard]] std::string const& digest() const { return digest_; }

  /// The program holds the family's types and checks, which must be those of its variants.
  void require_as_built(std::map<std::string, std::string> const& built) const {
    for (auto const& one : files_) {
      auto const then = built.find(one.path);
      if (then == built.end() || then->second == one.digest) continue;
      throw error(one.path + " has changed since this program was built; build it again");
    }
  }

  void require_unchanged() const {
    for (auto const& one : files_) {
      if (written_at(one.path) == one.written ||
          sha256(bytes_of(one.path).value_or("")) == one.digest)
        continue;
      throw error(
          one.path +
          " changed while variants were being compiled from it; build the study, and run it again");
    }
  }

 private:
  struct file {
    std::string path;
    std::string digest;
    fs::file_time_type written;
  };

  static fs::file_time_type written_at(std::string const& path) {
    std::error_code absent;
    return fs::last_write_time(path, absent);
  }

  std::vector<file> files_;
  std::string digest_;
};

}  // namespace tourney::detail
