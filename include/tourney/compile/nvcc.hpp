#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iomanip>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "tourney/compile/compiler.hpp"
#include "tourney/compile/compiler_call.hpp"
#include "tourney/compile/recipe.hpp"
#include "tourney/compile/source_set.hpp"

namespace tourney::detail {

/// An nvcc that was found to work, with the flags for one architecture.
struct nvcc_toolkit {
  nvcc_toolkit(build_recipe given, std::string arch)
      : recipe(std::move(given)), architecture(std::move(arch)), line{recipe.nvcc} {
    line.insert(line.end(), recipe.flags.begin(), recipe.flags.end());
    line.insert(line.end(),
                {"-std=c++20", "--extended-lambda", "--expt-relaxed-constexpr",
                 "-DTOURNEY_PRECOMPILED", "-DTOURNEY_ON_DEMAND",
                 fmt::format("--generate-code=arch=compute_{0},code=sm_{0}", architecture)});
    work_folder const folder;
    auto const answer = call_compiler({recipe.nvcc, "--version"}, folder.path(), {});
    if (!answer.failure.empty()) {
      throw error(
          fmt::format("this study compiles on demand, and cannot run {}: {}. Install the CUDA "
                      "toolkit, or name its nvcc in CUDACXX",
                      recipe.nvcc, answer.failure));
    }
    settings = answer.output;
    for (auto const& flag : recipe.flags) {
      if (!flag.starts_with("-I") && !flag.starts_with("-isystem")) settings += '\n' + flag;
    }
    for (char const* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"}) {
      settings += '\n' + environment().first_of({name});
    }
    // Where nvcc would link its runtime from, the loader must find it too.
    auto plan = line;
    plan.insert(plan.end(), {"--dryrun", "none.cu"});
    auto const steps = call_compiler(plan, folder.path(), {});
    if (!steps.failure.empty())
      throw error(fmt::format("{} refuses to compile for sm_{}: {}", recipe.nvcc, architecture,
                              steps.failure));
    std::istringstream words(steps.output);
    for (std::string word; words >> std::quoted(word);) {
      if (word.starts_with("-L") && fs::exists(fs::path(word.substr(2)) / "libcudart.so")) {
        libraries = fs::canonical(word.substr(2));
      }
    }
  }

  build_recipe recipe;
  std::string architecture;
  std::vector<std::string> line;
  std::string settings;   ///< Its version, and the flags that are no paths to headers.
  std::string libraries;  ///< The folder of its runtime, unless that is the system's.
};

/// Compiles a family's header with some of its variants into a shared object.
class nvcc_compiler final : public variant_compiler {
 public:
  nvcc_compiler(nvcc_toolkit toolkit, std::string const& header, std::string macros,
                std::string tag, compile_cache& cache)
      : toolkit_(std::move(toolkit)),
        header_(found_header(toolkit_.recipe.moved(header))),
        macros_(std::move(macros)),
        tag_(spelled(std::move(tag))),
        sources_(find_sources(cache)) {
    sources_.require_as_built(toolkit_.recipe.digests);
  }

  [[nodiscard]] std::string identity() const override {
    return sha256(toolkit_.settings + sources_.digest() + macros_ + tag_);
  }

  [[nodiscard]] std::string target() const override {
    return toolkit_.architecture + ' ' + toolkit_.libraries;
  }

  /// Statements that make the default variant `v` into the config's. The names and values are the
  /// compiled family's own.
  [[nodiscard]] std::string order_for(workload const& subject, config id) const override {
    std::string statements;
    auto const& knobs = subject.space.knobs();
    for (std::size_t at = 0; at < knobs.size(); ++at) {
      if (!knobs[at].compiled) continue;
      auto const& value = subject.space.value(id, at);
      bool const named =
          value.is == knob_value::kind::name && value.text.find_first_of("-0123456789") != 0;
      statements +=
          fmt::format(fmt::runtime(named ? "  v.{0} = decltype(v.{0})::{1};\n"
                                         : "  v.{0} = static_cast<decltype(v.{0})>({1});\n"),
                      knobs[at].name, value.text);
    }
    return statements;
  }

  [[nodiscard]] std::string entry_of(std::string const& order) const override {
    return "tourney_variant_" + short_digest(order);
  }

  [[nodiscard]] std::size_t largest_batch() const override { return 8; }

  [[nodiscard]] std::vector<std::string> command(std::span<std::string const> orders,
                                                 fs::path const& folder) const override {
    std::string text = includes() + fmt::format("using tourney_tag = {};\n", tag_);
    for (auto const& order : orders) {
      text += fmt::format(R"(
constexpr auto {0}_value() {{
  tourney::family<tourney_tag>::variant v{{}};
{1}  return v;
}}
extern "C" {{
[[gnu::visibility("default")]] tourney::detail::prepare_function<tourney_tag> {0} =
    &tourney::detail::prepare_in_module<tourney_tag, {0}_value()>;
}}
)",
                          entry_of(order), order);
    }
    publish(folder / "variants.cu", text, durability::cached);
    auto line = toolkit_.line;
    // Modules share no symbol with each other, and the `main` of a study's source is dropped.
    line.insert(
        line.end(),
        {"--shared", "--cudart=shared", "--cudadevrt=none", "--no-device-link",
         "-Xcompiler=-fPIC,-fvisibility=hidden,-fno-gnu-unique,-ffunction-sections,-fdata-sections",
         "-Xlinker=--gc-sections,--strip-all,-Bsymbolic", "-o", folder / "module",
         folder / "variants.cu"});
    if (!toolkit_.libraries.empty()) line.push_back("-Xlinker=-rpath," + toolkit_.libraries);
    return line;
  }

  void require_unchanged() const override { sources_.require_unchanged(); }

 private:
  static std::string found_header(std::string const& path) {
    if (path.find_first_of("\"\n") != std::string::npos)
      throw error("no source can include " + path);
    if (fs::is_regular_file(path)) return fs::absolute(path);
    throw error(fmt::format(
        "this study compiles on demand from {}, which is missing. If the project has moved, name "
        "its new folder in TOURNEY_SOURCE_DIR",
        path));
  }

  /// As source code names it, which is without the unnamed namespaces.
  static std::string spelled(std::string tag) {
    for (std::string const mark :
         {"{anonymous}::", "(anonymous namespace)::", "<unnamed>::", "_GLOBAL__N_"}) {
      for (std::size_t at = 0; (at = tag.find(mark)) != std::string::npos;) {
        tag.erase(at, tag.find("::", at) + 2 - at);
      }
    }
    return "::" + tag;
  }

  [[nodiscard]] std::string includes() const {
    return fmt::format("#include <tourney/family/on_demand.cuh>\n{}#include \"{}\"\n", macros_,
                       header_);
  }

  /// Asking nvcc takes a second, so its answer is kept for as long as those files are the same.
  [[nodiscard]] source_set find_sources(compile_cache& cache) const {
    std::string const key = fmt::format(
        "sources 1\n{}\n{}\n{}\n{}", toolkit_.settings, fmt::join(toolkit_.line, "\n"), includes(),
        environment().first_of({"CPATH"}) + environment().first_of({"CPLUS_INCLUDE_PATH"}));
    auto const listed_in = [](std::string const& rule) {
      auto paths = prerequisites_in(rule);
      std::erase_if(paths,
                    [](std::string const& path) { return path.ends_with("/tourney_includes.cu"); });
      return source_set(paths);
    };
    if (auto const known = cache.find(key)) {
      if (auto sources = listed_in(*known); known->starts_with(sources.digest())) return sources;
    }
    work_folder const folder;
    publish(folder.path() / "tourney_includes.cu", includes(), durability::cached);
    auto line = toolkit_.line;
    line.insert(line.end(),
                {"-M", "-o", folder.path() / "rule", folder.path() / "tourney_includes.cu"});
    if (auto const call = call_compiler(line, folder.path(), {}); !call.failure.empty()) {
      throw error(fmt::format("cannot compile {} on demand: {}", header_, call.failure));
    }
    std::string const rule = read_file(folder.path() / "rule");
    auto sources = listed_in(rule);
    cache.keep(key, sources.digest() + rule);
    return sources;
  }

  nvcc_toolkit toolkit_;
  std::string header_;
  std::string macros_;
  std::string tag_;
  source_set sources_;
};

}  // namespace tourney::detail
