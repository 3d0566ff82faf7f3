#pragma once

// Slow to compile: include it from .ipp files only.

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "tourney/compile/nvcc.hpp"
#include "tourney/compile/pool.hpp"
#include "tourney/measure/station.hpp"
#include "tourney/study/selection.hpp"
#include "tourney/support/parallel.hpp"

namespace tourney::detail {

/// The variants of a study that compiles on demand, for one architecture. Making it finds a missing
/// toolkit or source, and reads the sources of these families.
class compiled_on_demand final : public variant_source {
 public:
  /// `architecture` is as in "90a". An empty one is the first that the study was built for.
  compiled_on_demand(study_definition const& study, std::set<std::string> const& families,
                     std::string architecture) {
    build_recipe recipe(study.recipe.value());
    if (architecture.empty() && recipe.architectures.empty()) {
      throw error(
          "the study's build named no architecture; give one, as in "
          "TOURNEY_NVCC_FLAGS=-arch=sm_90a");
    }
    if (architecture.empty()) architecture = recipe.architectures.front();
    nvcc_toolkit const toolkit(std::move(recipe), std::move(architecture));
    std::vector<std::string> const names(families.begin(), families.end());
    for (auto const& name : names) compilers_[name] = nullptr;
    parallel_for(names.size(), [&](std::size_t at) {
      any_family const& kind = *find_family(study, names[at]);
      compilers_.at(kind.name) =
          std::make_shared<nvcc_compiler>(toolkit, kind.about.header, kind.tag_name, *cache_);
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
  std::shared_ptr<compile_cache> cache_ = std::make_shared<compile_cache>();
  compile_pool::compilers compilers_;
};

}  // namespace tourney::detail
