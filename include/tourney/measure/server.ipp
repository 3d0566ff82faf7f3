#pragma once

#include <sys/prctl.h>

#include <csignal>
#include <limits>

#include "tourney/measure/messages.hpp"
#include "tourney/measure/npy.hpp"
#include "tourney/measure/sampling.hpp"
#include "tourney/measure/server.hpp"
#include "tourney/support/channel.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

inline json answer_comparison(device& gpu, worker_request const& request) {
  std::vector<device::slot> slots;
  for (auto const& levels : request.configs) {
    slots.push_back(gpu.load(levels));
    gpu.check(slots.back());
  }
  auto const candidates = slots;
  if (request.verb == "bench") {
    slots.push_back(gpu.load_peer());
    gpu.time({&slots.back(), 1});  // Libraries set themselves up on their first call.
  }
  auto const results = request.objective == time_objective
                           ? sample_interleaved(gpu, slots)
                           : sample_objective(gpu, request.objective, slots, 3);
  // A kernel that carries state from one launch to the next can pass the first time only.
  for (auto const candidate : candidates) gpu.check(candidate);
  return encode(results);
}

inline json answer_request(device& gpu, worker_request const& request) {
  std::string const& verb = request.verb;
  if (verb == "info") return encode(gpu.info());
  gpu.unload();
  if (verb == "open") {
    gpu.open(request.text);
    return gpu.peer_name();
  }
  if (verb == "compare" || verb == "bench") return answer_comparison(gpu, request);

  auto const candidate = gpu.load(request.configs.at(0));
  if (verb == "dump") {
    for (auto const& tensor : gpu.dump(candidate)) {
      publish(fs::path(request.text) / (tensor.name + ".npy"), npy_bytes(tensor),
              durability::cached);
    }
    return {};
  }
  auto const error = gpu.check(candidate);
  if (verb == "check") return encode(error);
  if (verb == "prove") return encode(gpu.prove_check(candidate));
  if (request.objective != time_objective) {
    return encode(sample_objective(gpu, request.objective, {&candidate, 1}, 1).front());
  }
  return encode(sample_alone(gpu, candidate, request.best_us.value_or(HUGE_VAL)));
}

TOURNEY_ENTRY int serve_driver(device_factory const& make_device) {
  // A worker ends with its driver and only then: one that a signal to the whole job reached first
  // would be taken for a candidate's crash.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);

  channel link{descriptor(channel::child_end)};
  std::unique_ptr<device> gpu;
  while (auto const line = link.receive(std::numeric_limits<double>::infinity())) {
    worker_reply reply{};
    try {
      if (!gpu) gpu = make_device();
      reply.answer = answer_request(*gpu, decode<worker_request>(json::parse(*line)));
    } catch (candidate_failure const& cause) {
      reply = {{}, failure(cause.status, cause.what()), cause.spoils_worker};
    } catch (std::exception const& cause) {
      reply.failure = failure(outcome::not_launched, cause.what());
    }
    link.send(to_text(encode(reply)));
  }
  return 0;
}

}  // namespace tourney::detail
