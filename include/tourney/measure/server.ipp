#pragma once

#include <sys/prctl.h>

#include <csignal>
#include <limits>
#include <optional>
#include <thread>
#include <utility>

#include "tourney/measure/gpu_turn.hpp"
#include "tourney/measure/messages.hpp"
#include "tourney/measure/npy.hpp"
#include "tourney/measure/sampling.hpp"
#include "tourney/measure/server.hpp"
#include "tourney/support/channel.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

struct gpu_is_shared {};

/// The one path by which a candidate is launched, whatever the command or the objective.
class request_handler {
 public:
  request_handler(device& gpu, channel& link, worker_request request)
      : gpu_(gpu), link_(link), request_(std::move(request)) {}

  /// The worker holds the turn, and not its driver, so that a suspended command keeps nobody out.
  [[nodiscard]] std::optional<named_lock> take_turn() {
    if (gpu_.id().empty()) return std::nullopt;
    worker_reply note{};
    auto turn = take_gpu_turn(gpu_.id(), [&] {
      if (!std::exchange(note.awaits_turn, true)) link_.send(to_text(encode(note)));
    });
    if (note.awaits_turn) working_on(-1);
    return turn;
  }

  json answer() {
    std::string const& verb = request_.verb;
    if (verb == "info") return encode(gpu_.info());
    if (verb == "install") {
      gpu_.install(request_.variants.at(0).module, read_file(request_.text));
      return {};
    }
    gpu_.unload();
    if (verb == "open") return encode(gpu_.open(request_.text, request_.inputs));
    if (verb == "compare" || verb == "bench") return encode(compare(verb == "bench"));

    auto const candidate = load(0);
    if (verb == "dump") {
      write_tensors(gpu_.dump(candidate), request_.text);
      return {};
    }
    if (verb == "shares") return gpu_.shares_state(candidate);
    auto const error = gpu_.check(candidate, poisons[0]);
    if (verb == "check") return encode(check_further(candidate, error));
    if (verb == "prove") return encode(gpu_.prove_check(candidate));
    return encode(undisturbed(false, [&] {
      return is_time() ? sample_alone(gpu_, candidate, request_.best_us.value_or(HUGE_VAL))
                       : sample_other({&candidate, 1}, 1).front();
    }));
  }

 private:
  [[nodiscard]] bool is_time() const { return request_.objective == time_objective; }

  device::slot load(std::size_t at) {
    return gpu_.load(request_.configs.at(at), request_.variants.at(at));
  }

  /// Tells the driver that this is no hang, and whom to blame for what comes next.
  void working_on(int position) {
    worker_reply note{};
    note.working_on = position;
    link_.send(to_text(encode(note)));
  }

  /// Checks up to `launches` in all, under each poison in turn. A slow kernel gets fewer.
  accuracy check_further(device::slot candidate, accuracy largest) {
    constexpr int fewest_launches = 40;
    constexpr double enough_seconds = 2;
    stopwatch const watch;
    for (int launch = 1; launch < request_.launches; ++launch) {
      if (launch >= fewest_launches && watch.seconds() > enough_seconds) break;
      working_on(0);
      try {
        largest = larger_of(largest, gpu_.check(candidate, poisons[launch % poisons.size()]));
      } catch (candidate_failure const& cause) {
        throw cause.in_context("in launch " + std::to_string(launch + 1));
      }
    }
    if (request_.launches > 1) gpu_.check_order(candidate);
    if (request_.inputs == input_set{}) gpu_.check_streams(candidate);
    return largest;
  }

  std::vector<measurement> sample_other(std::span<device::slot const> slots, std::size_t rounds) {
    for (std::size_t at = 0; at < slots.size(); ++at) {
      working_on(static_cast<int>(at));
      gpu_.check_streams(slots[at]);
    }
    return sample_objective(gpu_, request_.objective, slots, rounds,
                            [&](std::size_t at) { working_on(static_cast<int>(at)); });
  }

  std::vector<measurement> compare(bool with_peer) {
    std::vector<device::slot> slots;
    while (slots.size() < request_.configs.size()) {
      working_on(static_cast<int>(slots.size()));
      slots.push_back(load(slots.size()));
      gpu_.check(slots.back(), poisons[0]);
    }
    working_on(-1);
    if (with_peer) {
      slots.push_back(gpu_.load_peer());
      gpu_.time({&slots.back(), 1});  // Libraries set themselves up on their first call.
    }
    auto results = undisturbed(true, [&] {
      return is_time() ? sample_interleaved(gpu_, slots, [&] { working_on(-1); })
                       : sample_other(slots, 3);
    });
    // A kernel that carries state from one launch to the next can pass the first time only.
    for (std::size_t at = 0; at < request_.configs.size(); ++at) {
      working_on(static_cast<int>(at));
      gpu_.check(slots[at], poisons[1]);
    }
    return results;
  }

  /// What `measure()` gives at a time when no other process used the GPU.
  template <class Measure>
  std::invoke_result_t<Measure> undisturbed(bool thorough, Measure const& measure) {
    std::optional<stopwatch> waited;
    for (;; thorough = true) {
      if (!thorough || !gpu_.is_shared(true)) {
        auto result = measure();
        if (!gpu_.is_shared(thorough)) return result;
      }
      if (!waited) waited.emplace();
      if (waited->seconds() > request_.patience_seconds) throw gpu_is_shared{};
      working_on(-1);
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  }

  device& gpu_;
  channel& link_;
  worker_request request_;
};

TOURNEY_ENTRY int serve_driver(device_factory const& make_device) {
  // A worker ends with its driver and only then: one that a signal to the whole job reached first
  // would be taken for a candidate's crash.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);

  channel link{descriptor(channel::child_end)};
  std::unique_ptr<device> gpu;
  bool started = false;
  while (auto const line = link.receive(std::numeric_limits<double>::infinity())) {
    worker_reply reply{};
    try {
      if (!gpu) gpu = make_device();
      request_handler handler(*gpu, link, decode<worker_request>(json::parse(*line)));
      auto const turn = handler.take_turn();
      if (!started) gpu->start();
      started = true;
      reply.answer = handler.answer();
    } catch (gpu_is_shared const&) {
      reply.gpu_is_shared = true;
    } catch (candidate_failure const& cause) {
      reply.failure = failure(cause.status, cause.what());
      reply.spoiled = cause.spoils_worker;
    } catch (std::exception const& cause) {
      reply.failure = failure(outcome::not_launched, cause.what());
    }
    link.send(to_text(encode(reply)));
  }
  return 0;
}

}  // namespace tourney::detail
