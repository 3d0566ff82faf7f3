#pragma once

// Slow to compile: include it from .ipp files only.

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "tourney/compile/look_ahead.hpp"
#include "tourney/compile/pool.hpp"
#include "tourney/measure/messages.hpp"
#include "tourney/measure/shared_objects.hpp"
#include "tourney/search/run.hpp"
#include "tourney/support/child_process.hpp"

namespace tourney::detail {

struct worker_options {
  child_options program;
  std::string objective = time_objective;
  double candidate_seconds = 10;
  double open_seconds = 300;
  double turn_seconds = 600;  ///< The longest wait for other commands' workers.
  bool sanitize = false;
  std::shared_ptr<compile_pool> pool{};  ///< Null if the variants were compiled ahead.
  /// See `brief_module`. It may start workers of its own to find out.
  std::function<std::string(workload const&, worker_options const&)> brief{};
};

/// One worker process at a time. It is replaced whenever a candidate hangs, faults or spoils it.
class worker_link {
 public:
  explicit worker_link(worker_options options) : options_(std::move(options)) {}

  [[nodiscard]] worker_options const& options() const { return options_; }
  void use(std::shared_ptr<compile_pool> pool) { options_.pool = std::move(pool); }
  [[nodiscard]] opened_workload const& opened() const { return opened_; }

  /// The position among the last request's configs that the worker last named; -1 if none.
  [[nodiscard]] int last_worked_on() const { return working_on_; }

  /// For turns on the GPU, in all.
  [[nodiscard]] double waited_seconds() const { return waited_seconds_; }

  [[nodiscard]] worker_request request(std::string verb, std::string text = "") const {
    return {std::move(verb),
            std::move(text),
            {},
            {},
            options_.objective,
            {},
            inputs_,
            1,
            options_.candidate_seconds / 2};
  }

  /// A failure here is the workload's, and so no `candidate_failure`.
  void open(workload const& subject, input_set const& kind = {}) {
    // Modules are never unloaded, and each holds a descriptor and some of the GPU's memory.
    constexpr std::size_t most_modules = 400;
    if (installed_.size() > most_modules) dismiss();
    if (open_id_ == subject.id && inputs_ == kind) return;
    open_id_.clear();
    inputs_ = kind;
    std::string const brief = options_.brief ? options_.brief(subject, options_) : "";
    try {
      if (!brief.empty()) send(brief_module, brief);
      opened_ = decode<opened_workload>(call(request("open", subject.id), options_.open_seconds));
    } catch (candidate_failure const& cause) {
      throw cannot_open(cause.status,
                        fmt::format("cannot set up {}: {}", subject.id, cause.what()));
    }
    open_id_ = subject.id;
  }

  /// About configs of the open workload.
  template <class Answer>
  Answer ask(worker_request asked, workload const& subject, std::span<config const> ids,
             double seconds) {
    look_ahead compiling(options_.pool.get(), subject, ids);
    for (config const id : ids) {
      compiling.next();
      try {
        asked.variants.push_back(install(subject, id));
      } catch (candidate_failure const&) {
        working_on_ = static_cast<int>(asked.configs.size());
        throw;
      }
      auto const levels = subject.space.levels(id);
      asked.configs.emplace_back(levels.begin(), levels.end());
    }
    return decode<Answer>(call(asked, seconds));
  }

  /// `seconds` is how long the worker may stay silent.
  json call(worker_request const& asked, double seconds) {
    if (!worker_) worker_.emplace(options_.program);
    worker_->link().send(to_text(encode(asked)));
    working_on_ = -1;
    auto reply = receive(seconds);
    if (reply.awaits_turn) reply = await_turn();
    for (; reply.working_on; reply = receive(seconds)) working_on_ = *reply.working_on;
    if (reply.gpu_is_shared) {
      throw campaign_stopped(
          "another process keeps the GPU busy, so no time taken now would be right, and none was "
          "kept. Run the same command once it is free, or choose a GPU with CUDA_VISIBLE_DEVICES");
    }
    if (!reply.failure) return std::move(reply.answer);
    if (reply.spoiled) dismiss();
    throw candidate_failure(reply.failure->status, reply.failure->message);
  }

  /// Lets the worker end by itself for this long, then kills it.
  child_end dismiss(double seconds = 0) {
    if (!worker_) return {};
    if (seconds > 0) worker_->link() = channel();
    worker_->wait(seconds);
    child_end const end = worker_->stop();
    worker_.reset();
    open_id_.clear();
    installed_.clear();
    return end;
  }

  struct cannot_open : error {
    cannot_open(outcome cause, std::string const& message) : error(message), status(cause) {}
    outcome status;
  };

 private:
  /// Compiles the config's variant and sends it to the worker, as far as that is still to do.
  variant_address install(workload const& subject, config id) {
    if (!options_.pool) return {};
    auto const built = options_.pool->obtain(subject, id);
    if (!built->failure.empty()) {
      throw candidate_failure(outcome::not_launched, compile_refusal + built->failure);
    }
    auto const& compiler = options_.pool->compiler_of(subject);
    variant_address address{short_digest(built->code),
                            compiler.entry_of(compiler.order_for(subject, id))};
    if (installed_.contains(address.module)) return address;
    send(address.module, built->code);
    installed_.insert(address.module);
    return address;
  }

  void send(std::string const& module, std::string const& bytes) {
    memory_file const file(bytes);
    auto asked = request("install", file.path());
    asked.variants = {{module, ""}};
    call(asked, options_.open_seconds);
  }

  worker_reply await_turn() {
    static std::once_flag told;
    std::call_once(told, [] {
      fmt::print(stderr, "Note: another tourney command uses this GPU, so they take turns.\n");
    });
    stopwatch const watch;
    try {
      worker_reply reply = receive(options_.turn_seconds);
      waited_seconds_ += watch.seconds();
      return reply;
    } catch (candidate_failure const& cause) {  // No candidate has run yet.
      throw campaign_stopped(
          fmt::format("another tourney command holds the GPU, and no turn came: {}. Run the same "
                      "command once it is free, or choose a GPU with CUDA_VISIBLE_DEVICES",
                      cause.what()));
    }
  }

  worker_reply receive(double seconds) {
    auto const line = worker_->link().receive(seconds);
    if (!line && !worker_->link().closed()) {
      dismiss();
      throw candidate_failure(outcome::timed_out, fmt::format("no result within {} s", seconds));
    }
    json const answer = json::parse(line.value_or(""), nullptr, false);
    if (answer.is_object()) return decode<worker_reply>(answer);
    throw candidate_failure(outcome::crashed, "the worker " + dismiss().text());
  }

  worker_options options_;
  std::optional<child_process> worker_;
  std::set<std::string> installed_;
  std::string open_id_;
  input_set inputs_;
  opened_workload opened_;
  int working_on_ = -1;
  double waited_seconds_ = 0;
};

}  // namespace tourney::detail
