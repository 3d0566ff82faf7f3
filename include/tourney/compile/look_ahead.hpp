#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <utility>
#include <vector>

#include "tourney/search/variant_queue.hpp"

namespace tourney::detail {

/// Keeps the compilers at work on the configs that a caller will come to, in a known order.
class look_ahead {
 public:
  /// Without a `queue` it does nothing.
  look_ahead(variant_queue* queue, workload const& subject, std::span<config const> order)
      : queue_(queue), subject_(subject), order_(order.begin(), order.end()) {}
  look_ahead(look_ahead const&) = delete;
  look_ahead& operator=(look_ahead const&) = delete;
  ~look_ahead() {
    for (auto const asked : tickets_) queue_->withdraw(asked);
  }

  /// Waits for the variant of the next config in the order.
  compile_report next() {
    if (queue_ == nullptr) return {};
    if (std::exchange(begun_, true)) {
      queue_->withdraw(tickets_.front());
      tickets_.pop_front();
    }
    while (asked_ < order_.size() && tickets_.size() < queue_->appetite()) {
      tickets_.push_back(queue_->request_ahead(subject_, order_[asked_++]));
    }
    while (true) {
      if (auto const report = queue_->poll(tickets_.front())) return *report;
      queue_->wait({&tickets_.front(), 1}, 60);
    }
  }

 private:
  variant_queue* queue_;
  workload const& subject_;
  std::vector<config> order_;
  std::size_t asked_ = 0;
  bool begun_ = false;
  std::deque<variant_queue::ticket> tickets_;
};

}  // namespace tourney::detail
