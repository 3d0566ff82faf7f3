#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <utility>

#include "tourney/support/csv.hpp"

namespace tourney::detail::analysis {

/// A table that goes to disk row by row, since it may be larger than memory. It takes its name, all
/// at once, only when it is finished.
class table_file {
 public:
  explicit table_file(fs::path path)
      : path_(std::move(path)),
        draft_(path_.parent_path() /
               fmt::format(".draft-{}-{}", ::getpid(), path_.filename().string())) {
    std::error_code shown_below;
    fs::create_directories(path_.parent_path(), shown_below);
    file_.reset(std::fopen(draft_.c_str(), "we"));
    require(file_ != nullptr);
  }

  table_file(table_file const&) = delete;
  table_file& operator=(table_file const&) = delete;
  ~table_file() { ::unlink(draft_.c_str()); }

  /// Calls `columns(writer, parts...)`. The first row gives the header, whatever its cells.
  template <class Columns, class... Parts>
  void add(Columns const& columns, Parts const&... parts) {
    columns(cells_, parts...);
    cells_.end_row();
    std::string const line = cells_.take();
    require(std::fwrite(line.data(), 1, line.size(), file_.get()) == line.size());
  }

  void finish() {
    require(std::fclose(file_.release()) == 0 && std::rename(draft_.c_str(), path_.c_str()) == 0);
  }

 private:
  void require(bool done) const {
    if (!done) throw_errno("cannot write " + path_.string());
  }

  fs::path path_;
  fs::path draft_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  csv_writer cells_;
};

}  // namespace tourney::detail::analysis
