#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "tourney/compile/host_headers.hpp"
#include "tourney/compile/nvrtc_options.hpp"

namespace tourney::detail {

/// A source and every file of the user's that it may include. NVRTC cannot list them, and they
/// differ by config, so this reads the text and takes each branch of every #if.
class included_files {
 public:
  explicit included_files(kernel_source const& source) : options_(source) {
    add(fs::absolute(source.path));
    for (auto const& name : options_.included_first) include(name, options_.folders.front());
    note_words(source.kernel);
    for (auto const& option : options_.others) note_words(option);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows on the way.
    for (std::size_t at = 0; at < paths_.size(); ++at) scan(paths_[at]);
  }

  [[nodiscard]] std::vector<std::string> const& paths() const { return paths_; }

  [[nodiscard]] bool mentions(std::string const& name) const { return words_.contains(name); }

  /// False only if a macro of this name cannot change the code.
  [[nodiscard]] bool may_use(std::string const& name) const { return opaque_ || mentions(name); }

 private:
  static constexpr std::size_t most_files = 5000;

  void add(fs::path const& path) {
    if (!seen_.insert(fs::weakly_canonical(path)).second) return;
    if (seen_.size() > most_files) throw error(paths_.front() + " includes over 5000 files");
    paths_.push_back(path);
  }

  void note_words(std::string text) {
    opaque_ = opaque_ || text.find("##") != std::string::npos;
    std::replace_if(
        text.begin(), text.end(),
        [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, ' ');
    std::istringstream all(text);
    for (std::string word; all >> word;) words_.insert(word);
  }

  [[nodiscard]] std::vector<fs::path> folders_from(fs::path const& beside) const {
    auto folders = options_.folders;
    folders.push_back(beside);
    return folders;
  }

  void include(std::string const& name, fs::path const& beside) {
    auto const is_named = [&](auto const& header) { return header.first == name; };
    bool known = std::any_of(host_headers.begin(), host_headers.end(), is_named);
    for (auto const& folder : folders_from(beside)) {
      if (std::error_code absent; !fs::is_regular_file(folder / name, absent)) continue;
      add(folder / name);
      known = true;
    }
    opaque_ = opaque_ || !known;
  }

  /// For a header that a macro names.
  void include_any(fs::path const& beside) {
    opaque_ = true;
    auto const endings = {".h", ".hpp", ".cuh", ".cu", ".inc", ".inl"};
    for (auto const& folder : folders_from(beside)) {
      std::error_code absent;
      std::set<fs::path> headers;
      for (auto const& entry : fs::recursive_directory_iterator(
               folder, fs::directory_options::skip_permission_denied, absent)) {
        if (std::count(endings.begin(), endings.end(), entry.path().extension().string()) > 0 &&
            entry.is_regular_file())
          headers.insert(entry);
      }
      for (auto const& header : headers) add(header);
    }
  }

  void scan(fs::path const& path) {
    std::string const text = read_file(path, 16 * mebibyte);
    note_words(text);
    std::istringstream lines(text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text);
    for (std::string line; std::getline(lines, line);) {
      auto const after = [&](std::size_t at) {
        return std::min(line.find_first_not_of(" \t", at), line.size());
      };
      if (line[after(0)] != '#' || line.compare(after(after(0) + 1), 7, "include") != 0) continue;
      std::size_t const open = after(after(after(0) + 1) + 7);
      if (line[open] == '"' || line[open] == '<') {
        include(line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1),
                path.parent_path());
      } else {
        include_any(path.parent_path());
      }
    }
  }

  nvrtc_options options_;
  std::vector<std::string> paths_;
  std::set<fs::path> seen_;
  std::set<std::string> words_;
  bool opaque_ = false;  ///< It pastes names together, or includes what was not read.
};

}  // namespace tourney::detail
