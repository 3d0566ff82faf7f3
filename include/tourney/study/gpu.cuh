#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tourney/measure/gpu/cuda_device.cuh"
#include "tourney/measure/gpu/energy.cuh"
#include "tourney/measure/gpu/warm.cuh"
#include "tourney/study/study.hpp"

namespace tourney {

/// The GPU evaluator, with objectives that `tune --objective` may minimise in place of time. Each
/// has a `name`, a `unit`, and `static double sample(launcher const&, cudaStream_t)`.
template <class... Objectives>
struct gpu_with {
  /// These three are for the engine; not a stable interface.
  static constexpr bool is_device = true;

  template <bool OnDemand, class... Tags>
  static void attach([[maybe_unused]] detail::study_definition& definition) {
#ifdef TOURNEY_SHARD
    (detail::compile_variants<Tags>(), ...);
#else
    definition.families = {detail::erase_gpu_family<Tags>(built<OnDemand, Tags>())...};
    equip(definition,
          [](std::string const& id, std::string const& /*brief*/, detail::problem& data) {
            using binder = detail::bound_family (*)(std::string const&, detail::problem&);
            std::map<std::string_view, binder> const binders{
                {detail::pattern_of<Tags>.family(), &detail::bind_family<Tags, OnDemand>}...};
            return binders.at(id.substr(0, id.find('-')))(id, data);
          });
#endif
  }

  static void equip(detail::study_definition& definition, detail::cuda_device::binder bind) {
    (definition.units.emplace(Objectives::name, Objectives::unit), ...);
    definition.cuda_major = CUDART_VERSION / 1000;
    definition.make_device = [bind = std::move(bind)] {
      return std::make_unique<detail::cuda_device>(
          bind, detail::cuda_device::objectives{
                    {Objectives::name, {&Objectives::sample, is_additive<Objectives>()}}...});
    };
  }

 private:
  template <class Objective>
  static bool is_additive() {
    if constexpr (requires { Objective::additive; }) {
      return Objective::additive;
    } else {
      return false;
    }
  }

  template <bool OnDemand, class Tag>
  static std::vector<bool> built() {
    if constexpr (OnDemand) {
      return {};
    } else {
      static_assert(
          !detail::from_file<Tag>,
          "tourney: a kernel_file is compiled when it is needed; add tourney::on_demand to "
          "the study");
      static_assert(detail::fits_ahead<Tag>,
                    "tourney: this family has too many variants to compile ahead; add "
                    "tourney::on_demand to the study, as in docs/large-spaces.md");
      auto const variants = detail::compile_variants<Tag>();
      return {variants.begin(), variants.end()};
    }
  }
};

struct gpu : gpu_with<energy, warm> {};

}  // namespace tourney
