#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "tourney/support/child_process.hpp"
#include "tourney/support/stopwatch.hpp"

namespace tourney::detail {

struct timed_secret {
  std::string value;
  double seconds = 0;  ///< How long it may be used.
};

/// A key or token that is fetched when it is first needed, and again when it is old or refused.
class secret_cache {
 public:
  explicit secret_cache(std::function<timed_secret()> fetch) : fetch_(std::move(fetch)) {}

  std::string get() {
    std::scoped_lock const lock(mutex_);
    if (!held_ || age_.seconds() >= held_->seconds) {
      held_ = fetch_();
      age_ = {};
    }
    return held_->value;
  }

  void forget() {
    std::scoped_lock const lock(mutex_);
    held_.reset();
  }

 private:
  std::function<timed_secret()> fetch_;
  std::mutex mutex_;
  std::optional<timed_secret> held_;
  stopwatch age_;
};

/// Keys are often stored with a line break after them.
inline std::string trimmed_key(std::string const& text) {
  auto const first = text.find_first_not_of(" \t\r\n");
  if (first == std::string::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
}

/// Errors quote neither the command nor its output, since either may hold the key.
inline timed_secret run_key_helper(std::string const& command) {
  constexpr double reuse_seconds = 300;
  constexpr double patience_seconds = 300;
  constexpr std::size_t most_bytes = 16384;
  child_process helper(
      {.command = {"/bin/sh", "-c", command}, .link_is_output = true, .trusted = true});
  auto const output = helper.link().receive_all(patience_seconds, most_bytes);
  auto const key = trimmed_key(output);
  if (output.size() < most_bytes) {
    auto const end = helper.wait(helper.link().closed() ? patience_seconds : 0);
    if (!end) throw error("the key helper gave no key within five minutes");
    if (!end->ok()) throw error("the key helper failed; run its command yourself to see why");
  }
  if (key.empty() || output.size() >= most_bytes || key.find('\n') != std::string::npos) {
    throw error("the key helper must print the key alone, on one line of under 16 KiB");
  }
  return {key, reuse_seconds};
}

}  // namespace tourney::detail
