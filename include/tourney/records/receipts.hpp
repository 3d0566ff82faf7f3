#pragma once

// Slow to compile: include it from .ipp files only.

#include <cmath>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "tourney/records/file_format.hpp"
#include "tourney/records/run_record.hpp"
#include "tourney/support/digest.hpp"

namespace tourney::detail {

inline constexpr file_format receipts_format{"tourney receipts"};

/// A digest of a manifest's hash and of a run's results. It is taken from values, so that a record
/// may be reformatted, or upgraded to another version.
inline std::string receipt_for(std::string const& config_hash, run_record const& record) {
  auto const stored = [](std::optional<double> figure) {
    return figure && std::isfinite(*figure) ? *figure + 0.0 : 0.0;
  };
  std::string text = fmt::format("{} {} {} {} {} {} {} {}", config_hash, record.workload,
                                 record.arm, record.repetition, record.status, record.correct,
                                 stored(record.selected_us), stored(record.readiness_seconds));
  for (auto const& line : record.attempts) {
    fmt::format_to(std::back_inserter(text), "\n{} {} {}", std::string_view(line.config),
                   stored(line.us), line.at_seconds);
  }
  return short_digest(text);
}

/// A campaign folder's list of the records that were made in it, or merged into it. A receipt is
/// written before its record, so a record without one came from elsewhere. Threads may share it.
class receipts {
 public:
  static constexpr char const* file_name = "receipts.jsonl";

  receipts(fs::path const& folder, durability keep) : path_(folder / file_name), keep_(keep) {}

  /// Folders from before there were receipts have none.
  [[nodiscard]] bool are_kept() const { return fs::exists(path_); }

  [[nodiscard]] bool contains(std::string const& receipt) {
    std::scoped_lock const alone(mutex_);
    if (!known_.contains(receipt)) catch_up();
    return known_.contains(receipt);
  }

  /// For the folder's writer, as are the next two: begins the list.
  void start_with(std::set<std::string> first) {
    known_ = std::move(first);
    rewrite();
  }

  void add(std::string const& receipt) {
    std::scoped_lock const alone(mutex_);
    if (!journal_) {
      catch_up();
      journal_.emplace(path_);
    }
    if (known_.insert(receipt).second) journal_->append('"' + receipt + '"', keep_);
  }

  /// Sorts the file, so that its bytes do not depend on the order in which threads ended.
  void tidy() {
    if (!journal_) return;
    journal_.reset();
    rewrite();
  }

 private:
  void rewrite() const {
    json const header{{"format", receipts_format.name}, {"version", receipts_format.newest}};
    std::string text = to_text(header) + '\n';
    for (auto const& receipt : known_) text.append("\"").append(receipt).append("\"\n");
    publish(path_, text, keep_);
  }

  /// Another process may be adding to the file.
  void catch_up() {
    if (journal_ || bytes_read_ == fs::file_size(path_)) return;
    std::string const bytes = read_file(path_);
    std::size_t end = bytes.find('\n');
    try {
      receipts_format.version_of(parse_json(bytes.substr(0, end), path_.string()), path_.string());
    } catch (other_version const&) {
      throw;
    } catch (error const& damage) {
      throw error(fmt::format("{}\nRestore it, or remove it to take the folder's runs on trust.",
                              damage.what()));
    }
    for (std::size_t start = 0; (start = bytes.find('"', end)) != std::string::npos; ++end) {
      if ((end = bytes.find_first_of("\"\n", ++start)) == std::string::npos) break;
      known_.insert(bytes.substr(start, end - start));
    }
    bytes_read_ = bytes.size();
  }

  fs::path path_;
  durability keep_;
  std::mutex mutex_;  ///< Guards all that follows.
  std::set<std::string> known_;
  std::optional<std::size_t> bytes_read_;
  std::optional<journal> journal_;
};

}  // namespace tourney::detail
