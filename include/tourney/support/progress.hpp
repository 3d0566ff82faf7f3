#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace tourney::detail {

/// Progress on standard error: one line that rewrites itself on a terminal, and a plain line every
/// few seconds in a log. Threads may share it.
class progress {
 public:
  progress(std::string unit, std::size_t total, double most_seconds = HUGE_VAL)
      : unit_(std::move(unit)), total_(total), most_seconds_(most_seconds) {}
  progress(progress const&) = delete;
  progress& operator=(progress const&) = delete;
  ~progress() {
    if (terminal_) std::fputs("\r\033[K", stderr);
  }

  /// Work that an earlier process did. It says nothing of the time left.
  void skip(std::size_t count) {
    std::lock_guard const hold(mutex_);
    skipped_ += count;
  }

  void advance(std::string_view doing, std::size_t count = 1) {
    std::lock_guard const hold(mutex_);
    advanced_ += count;
    print(doing);
  }

  /// Says what is being done while nothing ends.
  void show(std::string_view doing) {
    std::lock_guard const hold(mutex_);
    if (skipped_ + advanced_ < total_) print(doing);
  }

  /// A line that stays.
  void note(std::string_view line) {
    std::lock_guard const hold(mutex_);
    fmt::print(stderr, "{}{}\n", terminal_ ? "\r\033[K" : "", line);
  }

 private:
  using clock = std::chrono::steady_clock;

  void print(std::string_view doing) {
    using namespace std::chrono_literals;
    std::size_t const done = skipped_ + advanced_;
    auto const now = clock::now();
    if (done < total_ && now - shown_ < (terminal_ ? 100ms : 5000ms)) return;
    shown_ = now;
    double const elapsed = std::chrono::duration<double>(now - start_).count();
    std::string line = fmt::format("{}/{} {}", done, total_, unit_);
    if (done >= total_) {
      line += " in " + duration_text(elapsed);
    } else if (advanced_ == 0) {
      line += fmt::format(": {}", doing);
    } else {
      double const left =
          std::min(most_seconds_ - elapsed, elapsed * double(total_ - done) / double(advanced_));
      line += fmt::format(", {} left: {}", duration_text(std::max(0.0, left)), doing);
    }
    if (terminal_) {
      fmt::print(stderr, "\r\033[K{:.79}", line);
    } else {
      fmt::print(stderr, "{}\n", line);
    }
  }

  static std::string duration_text(double seconds) {
    if (seconds < 100) return fmt::format("{:.1f} s", seconds);
    if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
    return fmt::format("{:.1f} h", seconds / 3600);
  }

  std::string unit_;
  std::size_t total_;
  double most_seconds_;
  std::size_t skipped_ = 0;
  std::size_t advanced_ = 0;
  bool terminal_ = ::isatty(STDERR_FILENO) != 0;
  clock::time_point start_ = clock::now();
  clock::time_point shown_ = start_;
  std::mutex mutex_;
};

}  // namespace tourney::detail
