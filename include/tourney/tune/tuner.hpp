#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "tourney/compile/nvrtc_child.hpp"
#include "tourney/study/study.hpp"
#include "tourney/tune/tuned.hpp"

namespace tourney {
namespace detail {

TOURNEY_ENTRY std::vector<tuned> tune_all(study_definition const& study,
                                          std::vector<std::string> const& workloads,
                                          tune_options const& options,
                                          std::string const& objective);

}  // namespace detail

/// The `tune` command, for a program of your own. Make one first thing in `main`: candidates run in
/// a second copy of the program, and in that copy the constructor does not return.
template <class Study>
class tuner {
 public:
  tuner(int argc, char const* const* argv) : study_(detail::define_study<Study>()) {
    if (detail::is_worker(argc, argv)) std::exit(detail::serve_driver(study_.make_device));
    if (detail::is_nvrtc_child(argc, argv)) std::exit(detail::run_nvrtc_child(argc, argv));
  }

  /// `workloads` holds ids of any shape, family names or globs.
  [[nodiscard]] std::vector<tuned> tune(
      std::vector<std::string> const& workloads, tune_options const& options = {},
      std::string const& objective = detail::time_objective) const {
    return detail::tune_all(study_, workloads, options, objective);
  }

 private:
  detail::study_definition study_;
};

}  // namespace tourney

#ifndef TOURNEY_PRECOMPILED
#include "tourney/tune/tuner.ipp"
#endif
