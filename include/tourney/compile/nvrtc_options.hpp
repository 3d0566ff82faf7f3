#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <iomanip>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "tourney/family/kernel_source.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

/// A source's compiler options, sorted by what they do.
class nvrtc_options {
 public:
  explicit nvrtc_options(kernel_source const& source)
      : folders{fs::absolute(source.path).parent_path()} {
    for (auto const& option : source.options) {
      std::istringstream line(option);
      for (std::string word; line >> std::quoted(word);) words_.push_back(word);
    }
    for (; at_ < words_.size(); ++at_) sort_one(fs::absolute(fs::path(source.folder) / "."));
  }

  /// The source's own, if that is for this GPU and has a letter: code for "90a" may not run as
  /// "90".
  [[nodiscard]] std::string architecture_for(std::string const& usual) const {
    bool const special = architecture_ == usual + 'a' || architecture_ == usual + 'f';
    return special ? architecture_ : usual;
  }

  std::vector<fs::path> folders;  ///< Of headers.
  std::vector<std::string> included_first;
  std::vector<std::string> others;

 private:
  /// In any of the forms -Ix, -I x, -I=x, --include-path=x and --include-path x.
  std::optional<std::string> value_of(std::string const& brief, std::string const& full) {
    std::string const& word = words_[at_];
    if (word == brief || word == full) return at_ + 1 < words_.size() ? words_[++at_] : "";
    if (word.starts_with(brief + '=') || word.starts_with(full + '='))
      return word.substr(word.find('=') + 1);
    if (brief.size() == 2 && word.starts_with(brief)) return word.substr(2);
    return std::nullopt;
  }

  /// A kernel's description may come from anyone, and must not write files.
  static void require_harmless(std::string const& word) {
    auto const writing = {"time", "pch", "trace", "keep", "output", "options-file", "optf"};
    auto const is_in_it = [&](char const* part) { return word.find(part) != std::string::npos; };
    if (std::any_of(writing.begin(), writing.end(), is_in_it))
      throw error("the compiler option " + word + " may write files; remove it");
  }

  void sort_one(fs::path const& base) {
    if (auto const folder = value_of("-I", "--include-path")) {
      folders.push_back((base / *folder).lexically_normal());
    } else if (auto const header = value_of("-include", "--pre-include")) {
      included_first.push_back(*header);
    } else if (auto const macro = value_of("-D", "--define-macro")) {
      others.push_back("-D" + *macro);
    } else if (auto const name = value_of("-arch", "--gpu-architecture")) {
      architecture_ = name->substr(name->find('_') + 1);
    } else if (auto const flag = value_of("-Xptxas", "--ptxas-options")) {
      require_harmless(others.emplace_back("--ptxas-options=" + *flag));
    } else if (!value_of("-O", "--optimize") && !value_of("-Xcompiler", "--compiler-options")) {
      // Those two are nvcc's, for host code.
      require_harmless(others.emplace_back(words_[at_]));
    }
  }

  std::vector<std::string> words_;
  std::size_t at_ = 0;
  std::string architecture_;
};

}  // namespace tourney::detail
