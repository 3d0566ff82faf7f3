#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tourney/study/selection.hpp"
#include "tourney/support/output_guard.hpp"
#include "tourney/tune/c_text.hpp"
#include "tourney/tune/export.hpp"
#include "tourney/tune/python_package.hpp"

namespace tourney::detail {

/// Where the tables go. Nothing is written until all of it is made.
class export_targets {
 public:
  explicit export_targets(export_options const& options) : options_(options) {
    if (!options.out.empty()) paths_.push_back(options.out);
    if (options.c_interface) {
      for (char const* const ending : {".h", ".cu"}) {
        if (paths_.emplace_back(fs::path(options.out).replace_extension(ending)) == options.out)
          throw error(
              fmt::format("--c writes a {} file beside the header, so end --out in .cuh", ending));
      }
    }
    for (auto const& path : paths_)
      require_own_output(path, "a file that export wrote", is_exported);
    if (!options.python.empty()) package_.emplace(options.python);
  }

  void write(study_definition const& study,
             std::map<std::string, std::vector<table_plan>> const& plans, export_report& report) {
    std::vector<fs::path> headers;
    std::string tables;
    std::vector<callable> callables;
    for (auto const& [name, by_gpu] : plans) {
      any_family const& kind = *find_family(study, name);
      tables += cpp_dispatcher(kind, by_gpu, options_.live.objective);
      headers.emplace_back(kind.about.header);
      if (options_.c_interface || package_) callables.push_back(callable_of(kind, by_gpu));
    }
    std::vector texts{cpp_header(includes_for(headers, study.recipe), options_.scope, tables)};
    if (options_.c_interface) {
      auto const [header, source] =
          c_interface(callables, options_.scope, paths_[1].filename(), paths_[0].filename());
      texts.insert(texts.end(), {header, source});
    }
    if (package_) {
      report.operators = package_->gather(callables, study.recipe, options_.scope, tables);
      package_->write();
    }
    for (std::size_t at = 0; at < paths_.size(); ++at) publish(paths_[at], texts[at]);
    report.written = paths_;
  }

 private:
  /// A family's macros go before its header, or first of all if --include names only others.
  [[nodiscard]] std::string includes_for(std::vector<fs::path> const& headers,
                                         std::string const& recipe) const {
    auto names = options_.includes;
    if (names.empty()) {
      for (auto const& header : headers) names.push_back(header.filename());
    }
    std::vector<std::string> lines(names.size());
    std::transform(names.begin(), names.end(), lines.begin(), cpp_include);
    for (auto const& header : headers) {
      auto const own = std::find_if(names.begin(), names.end(), [&](fs::path const& name) {
        return name.filename() == header.filename();
      });
      lines[own == names.end() ? 0 : own - names.begin()].insert(0, macros_for(header, recipe));
    }
    return fmt::to_string(fmt::join(lines, ""));
  }

  export_options const& options_;
  std::vector<fs::path> paths_;
  std::optional<python_package> package_;
};

}  // namespace tourney::detail
