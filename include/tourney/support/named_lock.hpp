#pragma once

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <thread>

#include "tourney/support/descriptor.hpp"

namespace tourney::detail {

/// A lock among a host's processes. It is a name among the abstract sockets, so it needs no folder
/// that all users may write to, and it ends with its holder however that ends.
class named_lock {
 public:
  /// Calls `on_wait()` each time that it finds the name taken.
  named_lock(std::string const& name, std::function<void()> const& on_wait) {
    std::size_t const length = name.copy(address_.sun_path + 1, sizeof address_.sun_path - 1);
    size_ = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
    while (::bind(socket_.get(), address(), size_) != 0) {
      if (errno != EADDRINUSE) throw_errno("cannot lock " + name);
      on_wait();
      wait_for_holder();
    }
    if (::listen(socket_.get(), SOMAXCONN) != 0) throw_errno("cannot lock " + name);
  }

 private:
  static descriptor make_socket() {
    descriptor made(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (!made) throw_errno("cannot make a socket");
    return made;
  }

  [[nodiscard]] sockaddr const* address() const {
    return reinterpret_cast<sockaddr const*>(&address_);
  }

  /// The holder accepts no connection, so one hangs up just when the holder lets go.
  void wait_for_holder() const {
    constexpr int recheck_ms = 1000;
    descriptor const caller = make_socket();
    if (::connect(caller.get(), address(), size_) == 0) {
      pollfd hang_up{caller.get(), POLLIN, 0};
      ::poll(&hang_up, 1, recheck_ms);
    } else {  // It is gone, or does not listen yet, or its backlog is full.
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  descriptor socket_ = make_socket();
  sockaddr_un address_{AF_UNIX, {}};
  socklen_t size_ = 0;
};

}  // namespace tourney::detail
