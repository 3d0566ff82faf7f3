#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tourney/arms/llm/line_files.hpp"
#include "tourney/support/output_guard.hpp"

namespace tourney::detail {

/// The replies that a desk holds, and the file that they are in. One thread at a time may use it.
class reply_book {
 public:
  using entry = reply_map::value_type;

  void read(fs::path const& path) { take(read_file(path), path); }

  /// Also writes what is added from now on to this file.
  void record_to(fs::path const& path) {
    if (path.extension() == ".gz") {
      throw error(path.string() + " cannot grow a reply at a time; choose a name without .gz");
    }
    // Opening a journal drops a last line that lacks its newline, so look before opening.
    path_ = path;
    std::string tail;
    require_own_output(path, "a file of replies, unpacked", [&](std::string_view bytes) {
      std::string_view const start = R"({"format":"tourney-reply")";
      if (bytes.size() != fs::file_size(path)) return false;
      if (bytes.find("\"prompt_hash\"") != std::string_view::npos) take(bytes, path);
      tail = bytes.substr(bytes.rfind('\n') + 1);
      return !replies_.empty() || start.starts_with(bytes.substr(0, start.size()));
    });
    journal_.emplace(path);
    std::string whole;
    for_each_line(tail, path, [&](std::string_view line, std::string const& /*origin*/) {
      if (json::accept(line)) whole.append(whole.empty() ? "" : "\n").append(line);
    });
    if (!whole.empty()) journal_->append(whole);
  }

  entry const& add(reply_key const& key, kept_reply const& reply) {
    if (journal_) journal_->append(reply_line(key, reply, reply.turn));
    return index(*replies_.insert_or_assign(key, reply).first);
  }

  [[nodiscard]] reply_map const& all() const { return replies_; }
  [[nodiscard]] fs::path const& path() const { return path_; }
  [[nodiscard]] std::string const& first_damage() const { return first_damage_; }

  /// All the replies to this prompt and repetition, whoever gave them.
  [[nodiscard]] std::vector<entry const*> answering(reply_key const& key) const {
    std::vector<entry const*> found;
    for (auto at = replies_.lower_bound({key.prompt_hash, key.repetition, ""});
         at != replies_.end() && at->first.prompt_hash == key.prompt_hash &&
         at->first.repetition == key.repetition;
         ++at) {
      found.push_back(&*at);
    }
    return found;
  }

  /// Null if there is none.
  [[nodiscard]] entry const* of_turn(std::string const& turn, std::string const& settings) const {
    auto const found = turns_.find({turn, settings});
    return found == turns_.end() ? nullptr : found->second;
  }

 private:
  void take(std::string_view bytes, fs::path const& path) {
    path_ = path;
    auto found = read_replies(bytes, path);
    replies_ = std::move(found.replies);
    first_damage_ = found.first_damage;
    turns_.clear();
    for (auto& reply : replies_) index(reply);
  }

  entry& index(entry& reply) {
    if (!reply.second.turn.empty()) turns_[{reply.second.turn, reply.first.settings}] = &reply;
    return reply;
  }

  fs::path path_;
  reply_map replies_;
  std::string first_damage_;
  std::map<std::pair<std::string, std::string>, entry const*> turns_;
  std::optional<journal> journal_;
};

}  // namespace tourney::detail
