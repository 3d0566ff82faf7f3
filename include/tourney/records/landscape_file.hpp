#pragma once

#include "tourney/records/landscape.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

/// Reads one of our landscapes, a Kernel Tuner cache (interrupted or not), or T4 results from
/// Kernel Tuner or KTT, gzipped or not. The result has at least one correct config. See
/// docs/landscapes.md.
TOURNEY_ENTRY landscape read_landscape(fs::path const& path);

/// `path` itself, or if it is a folder, its .json and .json.gz files in order of name.
TOURNEY_ENTRY std::vector<fs::path> landscape_files(fs::path const& path);

/// Where `folder` keeps the sweep of a workload: not gzipped, since other readers of T4 cannot
/// unpack it, unless it is already there in that form.
TOURNEY_ENTRY fs::path landscape_path(fs::path const& folder, std::string const& workload_id);

/// Publishes T4 results that also describe their workload; gzipped if the name ends in ".gz".
/// Reading them gives the same landscape, with costs rounded to the microsecond.
TOURNEY_ENTRY void write_landscape(fs::path const& path, landscape const& recorded);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/records/landscape_file.ipp"
#endif
