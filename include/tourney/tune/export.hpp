#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tourney/study/venues.hpp"
#include "tourney/tune/learning.hpp"
#include "tourney/tune/tuned.hpp"

namespace tourney::detail {

struct export_options {
  live_options live{.preload = false};
  fs::path store = tune_options{}.store;
  fs::path out;                   ///< The header, unless this is empty.
  bool c_interface = false;       ///< Beside the header.
  fs::path python;                ///< The folder of a package, unless this is empty.
  std::vector<std::string> gpus;  ///< The first also serves any other.
  std::vector<std::string> includes;
  std::string scope = "tuned";
  std::size_t max_variants = 0;
};

struct exported_range {
  std::size_t shapes = 0;    ///< Those that were measured.
  std::size_t unserved = 0;  ///< Those of them on which none of the configs ran.
  std::size_t configs = 0;
  std::size_t variants = 0;
  std::optional<loss_summary> held_out{};
  std::optional<loss_summary> of_default{};  ///< On the shapes that it ran on.
};

/// One table of a header.
struct exported_family {
  std::string name;
  std::string gpu;
  std::size_t shapes = 0;
  std::size_t winners = 0;  ///< The variants that won a shape.
  /// If variants were dropped: each shape's cost, as a multiple of its cost with all of them.
  std::vector<std::pair<std::string, double>> losses{};
  bool has_default = true;  ///< It failed on no shape, so the header may fall back on it.
  std::optional<exported_range> range{};
};

struct export_report {
  std::vector<exported_family> families;
  std::vector<fs::path> written;
  std::vector<std::string> operators;  ///< How each is called.
};

/// Writes the stored winners and ranges of the study's families as the options ask. It needs
/// their GPU only to drop variants, or to check a winner whose code has changed.
TOURNEY_ENTRY export_report export_tunings(study_definition const& study,
                                           export_options const& options);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/tune/export.ipp"
#endif
