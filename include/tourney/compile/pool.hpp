#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <deque>
#include <exception>
#include <locale>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <sstream>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "tourney/compile/compiler.hpp"
#include "tourney/compile/compiler_call.hpp"
#include "tourney/search/run.hpp"
#include "tourney/search/variant_queue.hpp"
#include "tourney/support/stopwatch.hpp"

namespace tourney::detail {

/// What compiling a variant gave: a module that holds it, or the compiler's first error.
struct compiled_variant {
  std::string code;
  std::string failure;
  compile_report cost{};

  [[nodiscard]] std::string stored() const {
    return fmt::format("{} {}\n{}\n{}", cost.seconds, cost.wait_seconds, failure, code);
  }

  static compiled_variant from(std::string const& stored) {
    auto const first = stored.find('\n');
    auto const second = stored.find('\n', first + 1);
    compiled_variant read{stored.substr(second + 1), stored.substr(first + 1, second - first - 1)};
    std::istringstream figures(stored.substr(0, first));
    figures.imbue(std::locale::classic());
    figures >> read.cost.seconds >> read.cost.wait_seconds;
    read.cost.cached = true;
    return read;
  }
};

/// Compiles variants on many cores, in the order asked, unless the cache has them. Once more are
/// asked for than there are compilers, several share a call. If that fails, each is compiled alone.
class compile_pool final : public variant_queue {
 public:
  /// By the name of each family.
  using compilers = std::map<std::string, std::shared_ptr<variant_compiler const>>;

  struct tally {
    std::size_t compiling = 0;
    std::size_t compiled = 0;
    std::size_t cached = 0;
  };

  /// `limits.compilers` must not be 0.
  compile_pool(compilers families, std::shared_ptr<compile_cache> cache, compile_options limits)
      : families_(std::move(families)), cache_(std::move(cache)), limits_(limits) {}

  ~compile_pool() override {
    {
      std::scoped_lock const lock(mutex_);
      closing_ = true;
    }
    changed_.notify_all();
    for (auto& thread : threads_) thread.join();
  }

  [[nodiscard]] variant_compiler const& compiler_of(workload const& subject) const {
    return *families_.at(subject.family);
  }

  ticket request(workload const& subject, config id) override { return ask(subject, id, false); }

  ticket request_ahead(workload const& subject, config id) override {
    return ask(subject, id, true);
  }

  std::optional<compile_report> poll(ticket asked) override {
    std::scoped_lock const lock(mutex_);
    if (fault_) std::rethrow_exception(fault_);
    job const& task = *jobs_.at(asked);
    if (task.result == nullptr) return std::nullopt;
    return task.result->cost;
  }

  void wait(std::span<ticket const> asked, double seconds) override {
    constexpr double a_day = 86'400;
    std::unique_lock lock(mutex_);
    auto const is_ready = [&](ticket one) { return jobs_.at(one)->result != nullptr; };
    changed_.wait_for(lock, std::chrono::duration<double>(std::min(seconds, a_day)), [&] {
      return fault_ || asked.empty() || std::any_of(asked.begin(), asked.end(), is_ready);
    });
    if (fault_) std::rethrow_exception(fault_);
  }

  void withdraw(ticket asked) override {
    std::scoped_lock const lock(mutex_);
    auto const task = jobs_.find(asked);
    if (--task->second->wanted > 0) return;
    std::erase(waiting_, task->second);
    jobs_.erase(task);
  }

  /// Waits for it.
  std::shared_ptr<compiled_variant const> obtain(workload const& subject, config id) {
    ticket const asked = request(subject, id);
    std::shared_ptr<void> const until_return(nullptr, [&](void*) { withdraw(asked); });
    while (!poll(asked)) wait({&asked, 1}, HUGE_VAL);
    std::scoped_lock const lock(mutex_);
    return jobs_.at(asked)->result;
  }

  /// Each variant counts once.
  [[nodiscard]] tally counts() const {
    std::scoped_lock const lock(mutex_);
    return counts_;
  }

  [[nodiscard]] std::string status() const override {
    auto const [compiling, compiled, cached] = counts();
    return fmt::format("{} compiling, {} compiled, {} cached", compiling, compiled, cached);
  }

  [[nodiscard]] std::size_t appetite() const override {
    return limits_.compilers * most_in_batch * 2;
  }

  /// The most variants that can be compiling at once. Any more only wait.
  [[nodiscard]] std::size_t width() const {
    std::size_t largest = 1;
    for (auto const& one : families_) largest = std::max(largest, one.second->largest_batch());
    return limits_.compilers * std::min(largest, most_in_batch);
  }

 private:
  static constexpr std::size_t most_in_batch = 8;

  struct job {
    variant_compiler const* compiler;
    std::string order;
    std::string key;
    bool ahead;
    stopwatch since_asked{};
    int wanted = 0;
    bool alone = false;
    std::shared_ptr<compiled_variant const> result{};
  };
  using batch = std::vector<std::shared_ptr<job>>;

  ticket ask(workload const& subject, config id, bool ahead) {
    auto const& compiler = compiler_of(subject);
    std::string order = compiler.order_for(subject, id);
    std::string key =
        fmt::format("variant 3\n{}\n{}\n{}", compiler.identity(), compiler.target(), order);
    ticket const asked = std::stoull(short_digest(key), nullptr, 16);
    std::scoped_lock const lock(mutex_);
    auto& task = jobs_[asked];
    if (task == nullptr) {
      task = std::make_shared<job>(job{&compiler, std::move(order), std::move(key), ahead});
      task->result = recall(task->key);
      if (task->result != nullptr) {
        counts_.cached += known_.insert(asked).second ? 1 : 0;
      } else {
        known_.insert(asked);
        enqueue(task);
      }
    }
    ++task->wanted;
    return asked;
  }

  [[nodiscard]] std::shared_ptr<compiled_variant const> recall(std::string const& key) const {
    auto const known = mishaps_.find(key);
    auto const stored = known != mishaps_.end() ? known->second : cache_->find(key);
    return stored ? std::make_shared<compiled_variant>(compiled_variant::from(*stored)) : nullptr;
  }

  void enqueue(std::shared_ptr<job> task) {
    waiting_.push_back(std::move(task));
    if (threads_.size() < limits_.compilers) threads_.emplace_back([this] { serve(); });
    changed_.notify_all();
  }

  [[nodiscard]] std::size_t largest_batch_for(job const& first) const {
    return first.alone ? 1 : std::min(most_in_batch, first.compiler->largest_batch());
  }

  /// The first that waits and those behind it, up to one compiler's share of all that is asked.
  batch take_batch() {
    batch taken{waiting_.front()};
    job const& first = *taken.front();
    std::size_t const asked = waiting_.size() + counts_.compiling;
    std::size_t const share =
        std::min((asked + limits_.compilers - 1) / limits_.compilers, largest_batch_for(first));
    waiting_.pop_front();
    while (taken.size() < share && !waiting_.empty() && !waiting_.front()->alone &&
           waiting_.front()->compiler == first.compiler) {
      taken.push_back(waiting_.front());
      waiting_.pop_front();
    }
    return taken;
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
      if (closing_) return;
      // Requests come in bursts, and a call costs seconds whether it holds one variant or eight.
      constexpr double gather_seconds = 0.1;
      double const left = gather_seconds - waiting_.front()->since_asked.seconds();
      if (largest_batch_for(*waiting_.front()) > 1 && left > 0) {
        changed_.wait_for(lock, std::chrono::duration<double>(left));
        continue;
      }
      batch const taken = take_batch();
      counts_.compiling += taken.size();
      lock.unlock();
      std::shared_ptr<compiled_variant const> result;
      std::exception_ptr fault;
      try {
        result = compile(taken);
      } catch (std::exception const& cause) {
        fault = std::make_exception_ptr(campaign_stopped(cause.what()));
      }
      lock.lock();
      counts_.compiling -= taken.size();
      if (fault) {
        fault_ = fault;
      } else {
        settle(taken, result);
      }
      changed_.notify_all();
    }
  }

  void settle(batch const& taken, std::shared_ptr<compiled_variant const> const& result) {
    for (auto const& task : taken) {
      if (task->wanted == 0) continue;
      if (taken.size() > 1 && !result->failure.empty()) {
        task->alone = true;
        waiting_.push_front(task);
      } else {
        task->result = result;
        ++counts_.compiled;
      }
    }
  }

  std::shared_ptr<compiled_variant const> compile(batch const& taken) {
    auto const& compiler = *taken.front()->compiler;
    std::vector<std::string> orders;
    for (auto const& task : taken) orders.push_back(task->order);
    work_folder const folder;
    // The least of the batch's, so that none of its variants is charged more than was waited.
    double queued = HUGE_VAL;
    for (auto const& task : taken)
      queued = std::min(queued, task->ahead ? 0 : task->since_asked.seconds());
    stopwatch const watch;
    auto call = call_compiler(compiler.command(orders, folder.path()), folder.path(), limits_, [&] {
      std::scoped_lock const lock(mutex_);
      return !closing_ && std::any_of(taken.begin(), taken.end(),
                                      [](auto const& task) { return task->wanted > 0; });
    });
    compiler.require_unchanged();
    double const seconds = watch.seconds();
    double const share = seconds / static_cast<double>(taken.size());
    compiled_variant result{"", call.failure, {share, false, queued + seconds}};
    if (call.failure.empty()) {
      result.code = bytes_of(folder.path() / "module").value_or("");
      if (result.code.empty()) result.failure = "the compiler wrote nothing";
    }
    if (result.failure.empty() || (call.repeats && taken.size() == 1)) {
      for (auto const& task : taken) cache_->keep(task->key, result.stored());
    } else if (taken.size() == 1) {
      // Too uncertain to store, but too slow to try again for each config of the variant.
      std::scoped_lock const lock(mutex_);
      if (taken.front()->wanted > 0) mishaps_.emplace(taken.front()->key, result.stored());
    }
    return std::make_shared<compiled_variant>(std::move(result));
  }

  compilers families_;
  std::shared_ptr<compile_cache> cache_;
  compile_options limits_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::map<ticket, std::shared_ptr<job>> jobs_;
  std::deque<std::shared_ptr<job>> waiting_;
  std::set<ticket> known_;
  std::map<std::string, std::string> mishaps_;  ///< By key, as the cache would hold them.
  tally counts_;
  std::exception_ptr fault_;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace tourney::detail
