#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <thread>
#include <vector>

namespace tourney::detail {

/// Calls `body(i)` for every i below `count` on `threads` threads, or on all cores if that is 0.
/// After an exception no new index starts, and it is rethrown here.
template <class Body>
void parallel_for(std::size_t count, Body const& body, unsigned threads = 0) {
  if (threads == 0) threads = std::max(1U, std::thread::hardware_concurrency());
  std::atomic<std::size_t> next = 0;
  auto const drain = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) body(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (std::size_t started = 1; started < std::min<std::size_t>(threads, count); ++started) {
    others.push_back(std::async(std::launch::async, drain));
  }
  drain();
  for (auto& other : others) other.get();
}

}  // namespace tourney::detail
