#pragma once

#include <string>
#include <utility>

#include "tourney/support/csv.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail::analysis {

/// A table that goes to disk in pieces, since it may be larger than memory.
class table_file {
 public:
  explicit table_file(fs::path path) : file_(std::move(path)) {}

  /// Calls `columns(writer, parts...)`. The first row gives the header, whatever its cells.
  template <class Columns, class... Parts>
  void add(Columns const& columns, Parts const&... parts) {
    columns(cells_, parts...);
    cells_.end_row();
    piece_ += cells_.take();
    if (piece_.size() >= mebibyte) file_.append(std::exchange(piece_, {}));
  }

  void finish() {
    file_.append(piece_);
    file_.finish(durability::cached);
  }

 private:
  draft_file file_;
  csv_writer cells_;
  std::string piece_;
};

}  // namespace tourney::detail::analysis
