#pragma once

// Slow to compile: include it from .ipp files only.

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
    auto includes = options_.includes;
    std::string tables;
    std::vector<callable> callables;
    for (auto const& [name, by_gpu] : plans) {
      any_family const& kind = *find_family(study, name);
      tables += cpp_dispatcher(kind, by_gpu, options_.live.objective);
      if (options_.includes.empty()) includes.push_back(fs::path(kind.about.header).filename());
      if (options_.c_interface || package_) callables.push_back(callable_of(kind, by_gpu));
    }
    std::vector texts{cpp_header(includes, options_.scope, tables)};
    if (options_.c_interface) {
      auto const [header, source] =
          c_interface(callables, options_.scope, paths_[1].filename(), paths_[0].filename());
      texts.insert(texts.end(), {header, source});
    }
    if (package_) {
      report.operators =
          package_->gather(callables, build_recipe(study.recipe), options_.scope, tables);
      package_->write();
    }
    for (std::size_t at = 0; at < paths_.size(); ++at) publish(paths_[at], texts[at]);
    report.written = paths_;
  }

 private:
  export_options const& options_;
  std::vector<fs::path> paths_;
  std::optional<python_package> package_;
};

}  // namespace tourney::detail
