#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/ranges.h>

#include <string>
#include <utility>
#include <vector>

#include "tourney/compile/compiler.hpp"
#include "tourney/compile/included_files.hpp"
#include "tourney/compile/nvrtc_child.hpp"
#include "tourney/compile/nvrtc_library.hpp"
#include "tourney/compile/source_set.hpp"

namespace tourney::detail {

/// Compiles a plain source file with a config's macros. NVRTC runs in a copy of this program, where
/// it can be limited and stopped.
class nvrtc_compiler final : public variant_compiler {
 public:
  /// `architecture` is as in "90".
  nvrtc_compiler(nvrtc_library library, kernel_source source, std::string const& architecture)
      : library_(std::move(library)),
        source_(std::move(source)),
        options_(source_),
        architecture_(options_.architecture_for(architecture)),
        files_(included_files(source_).paths()),
        text_(read_file(source_.path)) {
    if (text_.starts_with("\xEF\xBB\xBF")) text_.erase(0, 3);
    identity_ = sha256(fmt::format("nvrtc 1\n{}.{} {}\n{}\n{}\n{}\n{}", library_.major,
                                   library_.minor, fs::file_size(library_.path), files_.digest(),
                                   source_.kernel, fmt::join(source_.options, "\n"), host_headers));
  }

  [[nodiscard]] std::string identity() const override { return identity_; }
  [[nodiscard]] std::string target() const override { return architecture_; }

  /// The whole text that NVRTC gets.
  [[nodiscard]] std::string order_for(workload const& subject, config id) const override {
    std::string text = text_;
    std::string const prelude =
        source_.prelude ? source_.prelude(subject.space, id, text) : macros_of(subject.space, id);
    std::string name = fs::path(source_.path).filename();
    std::erase_if(name,
                  [](char letter) { return letter == '"' || letter == '\\' || letter < ' '; });
    return fmt::format("{}#line 1 \"{}\"\n{}\n", prelude, name, text);
  }

  /// A module names its one kernel itself.
  [[nodiscard]] std::string entry_of(std::string const& /*order*/) const override { return {}; }

  [[nodiscard]] std::vector<std::string> command(std::span<std::string const> orders,
                                                 fs::path const& folder) const override {
    publish(folder / "source.cu", orders.front(), durability::cached);
    std::vector<std::string> line{fmt::format("/proc/{}/exe", ::getpid()),
                                  std::string(nvrtc_flag),
                                  library_.path,
                                  folder,
                                  source_.kernel,
                                  "--gpu-architecture=sm_" + architecture_};
    // Its own cache would start the driver in every compiler.
    if (std::pair(library_.major, library_.minor) >= std::pair(12, 9))
      line.emplace_back("--no-cache");
    for (auto const& own : options_.folders) line.push_back("--include-path=" + own.string());
    for (auto const& header : options_.included_first) line.push_back("--pre-include=" + header);
    line.insert(line.end(), options_.others.begin(), options_.others.end());
    return line;
  }

  void require_unchanged() const override { files_.require_unchanged(); }

  /// For the same GPU, from the same library.
  [[nodiscard]] nvrtc_compiler sibling(kernel_source other) const {
    return {library_, std::move(other), architecture_};
  }

 private:
  static std::string macros_of(search_space const& space, config id) {
    std::string lines;
    for (std::size_t at = 0; at < space.knobs().size(); ++at) {
      if (space.knobs()[at].compiled)
        lines += macro_line(space.knobs()[at].name, space.value(id, at).text);
    }
    return lines;
  }

  nvrtc_library library_;
  kernel_source source_;
  nvrtc_options options_;
  std::string architecture_;
  source_set files_;
  std::string text_;
  std::string identity_;
};

}  // namespace tourney::detail
