#pragma once

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "tourney/support/descriptor.hpp"
#include "tourney/support/stopwatch.hpp"

namespace tourney::detail {

/// Lines of text between a process and its child.
class channel {
 public:
  /// The descriptor on which a child finds its parent.
  static constexpr int child_end = 3;

  explicit channel(descriptor socket = descriptor()) : socket_(std::move(socket)) {}

  /// A peer that is gone, or does not read in time, shows at the next `receive`: not here, and not
  /// as SIGPIPE.
  void send(std::string line, double seconds = HUGE_VAL) {
    stopwatch const waited;
    line += '\n';
    for (std::size_t done = 0; done < line.size();) {
      auto const sent =
          ::send(socket_.get(), &line[done], line.size() - done, MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent >= 0) {
        done += static_cast<std::size_t>(sent);
        continue;
      }
      double const left = seconds - waited.seconds();
      if ((errno != EINTR && errno != EAGAIN) || left <= 0) return;
      static_cast<void>(becomes_ready(POLLOUT, left));
    }
  }

  /// The peer then reads the end of its input, and may still write.
  void end_sending() { ::shutdown(socket_.get(), SHUT_WR); }

  /// The next whole line. Empty if the peer has `closed()`, sent none in time, or sent more than
  /// `longest` bytes without ending one.
  std::optional<std::string> receive(double seconds, std::size_t longest = std::string::npos) {
    stopwatch const waited;
    std::size_t end = 0;
    while ((end = pending_.find('\n')) == std::string::npos) {
      if (pending_.size() > longest || !fill(seconds - waited.seconds())) return std::nullopt;
    }
    std::string line = pending_.substr(0, end);
    pending_.erase(0, end + 1);
    return line;
  }

  /// All that comes until the peer closes, the time is up, or there are `enough` bytes.
  std::string receive_all(double seconds, std::size_t enough) {
    stopwatch const waited;
    while (pending_.size() < enough && fill(seconds - waited.seconds())) continue;
    return std::exchange(pending_, {});
  }

  [[nodiscard]] bool closed() const { return closed_; }

 private:
  [[nodiscard]] bool becomes_ready(short event, double seconds) const {
    pollfd ready{socket_.get(), event, 0};
    return ::poll(&ready, 1, static_cast<int>(std::ceil(std::min(seconds, 60.0) * 1000))) > 0;
  }

  /// Waits for more. False if none can come any longer.
  bool fill(double seconds) {
    if (closed_ || seconds <= 0) return false;
    if (!becomes_ready(POLLIN, seconds)) return true;
    std::array<char, 16384> bytes;
    auto const got = ::read(socket_.get(), bytes.data(), bytes.size());
    if (got > 0) pending_.append(bytes.data(), static_cast<std::size_t>(got));
    closed_ = got == 0 || (got < 0 && errno != EINTR);
    return true;
  }

  descriptor socket_;
  std::string pending_;
  bool closed_ = false;
};

}  // namespace tourney::detail
