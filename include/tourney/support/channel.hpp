#pragma once

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "tourney/search/clock.hpp"
#include "tourney/support/descriptor.hpp"

namespace tourney::detail {

/// Lines of text over a socket, between a driver and its worker.
class channel {
 public:
  /// The descriptor on which a worker finds its driver.
  static constexpr int worker_end = 3;

  explicit channel(descriptor socket = descriptor()) : socket_(std::move(socket)) {}

  /// A peer that is gone shows at the next `receive`, not here and not as SIGPIPE.
  void send(std::string line) {
    line += '\n';
    for (std::size_t done = 0; done < line.size();) {
      auto const sent = ::send(socket_.get(), &line[done], line.size() - done, MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) return;
      if (sent > 0) done += static_cast<std::size_t>(sent);
    }
  }

  /// The next whole line. Empty if the peer has `closed()`, or sent none in time.
  std::optional<std::string> receive(double seconds) {
    stopwatch const waited;
    std::size_t end = 0;
    while ((end = pending_.find('\n')) == std::string::npos) {
      double const left = seconds - waited.seconds();
      if (closed_ || left <= 0) return std::nullopt;
      pollfd ready{socket_.get(), POLLIN, 0};
      if (::poll(&ready, 1, static_cast<int>(std::ceil(std::min(left, 60.0) * 1000))) > 0) fill();
    }
    std::string line = pending_.substr(0, end);
    pending_.erase(0, end + 1);
    return line;
  }

  [[nodiscard]] bool closed() const { return closed_; }

 private:
  void fill() {
    std::array<char, 16384> bytes;
    auto const got = ::recv(socket_.get(), bytes.data(), bytes.size(), 0);
    if (got > 0) pending_.append(bytes.data(), static_cast<std::size_t>(got));
    closed_ = got == 0 || (got < 0 && errno != EINTR);
  }

  descriptor socket_;
  std::string pending_;
  bool closed_ = false;
};

}  // namespace tourney::detail
