#pragma once

// Slow to compile: include it from .ipp files only.

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tourney/compile/nvcc.hpp"
#include "tourney/compile/nvrtc.hpp"
#include "tourney/compile/pool.hpp"
#include "tourney/measure/station.hpp"
#include "tourney/study/selection.hpp"
#include "tourney/support/parallel.hpp"

namespace tourney::detail {

/// The variants of a study that compiles on demand, for one architecture. Making it finds a missing
/// toolkit or source, and reads the sources of these families.
class compiled_on_demand final : public variant_source {
 public:
  /// `sm` is the GPU's, as in 90. With 0 it is the first that the study was built for.
  compiled_on_demand(study_definition const& study, std::set<std::string> const& families, int sm) {
    std::vector<any_family const*> kinds;
    kinds.reserve(families.size());
    for (auto const& name : families) kinds.push_back(find_family(study, name));
    bool const needs_nvcc =
        std::any_of(kinds.begin(), kinds.end(), [](auto const* kind) { return !kind->source; });
    std::optional<build_recipe> recipe;
    if (needs_nvcc || !study.recipe.empty()) recipe.emplace(study.recipe);
    std::string const architecture = architecture_for(recipe, sm);

    std::optional<nvcc_toolkit> toolkit;
    if (needs_nvcc) toolkit.emplace(*recipe, architecture);
    for (auto const& name : families) compilers_[name] = nullptr;
    parallel_for(kinds.size(), [&](std::size_t at) {
      any_family const& kind = *kinds[at];
      auto& compiler = compilers_.at(kind.name);
      if (auto source = kind.source) {
        for (auto* const path : {&source->path, &source->folder})
          *path = recipe ? recipe->moved(*path) : *path;
        compiler = std::make_shared<nvrtc_compiler>(nvrtc_library::find(study.cuda_major), *source,
                                                    architecture);
      } else {
        compiler = std::make_shared<nvcc_compiler>(*toolkit, kind.about.header,
                                                   macros_for(kind.about.header, study.recipe),
                                                   kind.tag_name, *cache_);
      }
    });
  }

  [[nodiscard]] std::pair<std::string, std::string> identity(
      workload const& subject) const override {
    return {"code of " + subject.family, short_digest(compilers_.at(subject.family)->identity())};
  }

  [[nodiscard]] std::shared_ptr<compile_pool> start(compile_options const& limits) const {
    return std::make_shared<compile_pool>(compilers_, cache_, limits);
  }

 private:
  static std::string architecture_for(std::optional<build_recipe> const& recipe, int sm) {
    if (sm > 0) return recipe ? recipe->architecture_for(sm) : std::to_string(sm);
    if (!recipe) throw error("say which GPU this is for, as in --arch sm_90");
    if (!recipe->architectures.empty()) return recipe->architectures.front();
    throw error(
        "the study's build named no architecture; give one, as in TOURNEY_NVCC_FLAGS=-arch=sm_90a");
  }

  std::shared_ptr<compile_cache> cache_ = std::make_shared<compile_cache>();
  compile_pool::compilers compilers_;
};

}  // namespace tourney::detail
