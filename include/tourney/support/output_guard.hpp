#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "tourney/support/error.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

/// Call it before the work whose result goes to `path`. That may be absent, empty, or a file whose
/// unpacked bytes `is_of_kind` accepts. `kind` completes "… exists and is not".
inline void require_own_output(fs::path const& path, std::string const& kind,
                               std::function<bool(std::string_view)> const& is_of_kind) {
  auto const status = fs::status(path);
  if (!fs::exists(status)) return;
  if (fs::is_regular_file(status)) {
    std::string const bytes = read_file(path);
    if (bytes.find_first_not_of(" \t\r\n") == std::string::npos || is_of_kind(bytes)) return;
  }
  throw error(path.string() + " exists and is not " + kind + "; move it, or write elsewhere");
}

}  // namespace tourney::detail
