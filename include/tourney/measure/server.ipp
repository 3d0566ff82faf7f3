#pragma once

#include <sys/prctl.h>

#include <csignal>
#include <limits>

#include "tourney/search/measurement_json.hpp"
#include "tourney/support/files.hpp"
#include "tourney/support/channel.hpp"
#include "tourney/measure/npy.hpp"
#include "tourney/measure/sampling.hpp"
#include "tourney/measure/server.hpp"

namespace tourney::detail {

inline json answer_comparison(device& gpu, json const& request) {
  std::vector<device::slot> slots;
  for (auto const& levels : request.at("finalists")) {
    slots.push_back(gpu.load(levels.get<std::vector<level>>()));
    gpu.check(slots.back());
  }
  auto const candidates = slots;
  if (request.at("with_peer")) {
    slots.push_back(gpu.load_peer());
    gpu.time({&slots.back(), 1});  // Libraries set themselves up on their first call.
  }
  json results = json::array();
  std::string const objective = request.at("objective");
  for (auto const& result : objective == time_objective
                                ? sample_interleaved(gpu, slots)
                                : sample_objective(gpu, objective, slots, 3)) {
    results.push_back(measurement_json(result));
  }
  // A kernel that carries state from one launch to the next can pass the first time only.
  for (auto const candidate : candidates) gpu.check(candidate);
  return results;
}

inline json answer_request(device& gpu, json const& request) {
  std::string const verb = request.at("verb");
  if (verb == "info") {
    auto const found = gpu.info();
    return {{"model", found.model}, {"sm", found.sm}, {"toolkit", found.toolkit}};
  }
  gpu.unload();
  if (verb == "open") {
    gpu.open(request.at("workload"));
    return gpu.peer_name();
  }
  if (verb == "compare") return answer_comparison(gpu, request);

  auto const candidate = gpu.load(request.at("levels").get<std::vector<level>>());
  if (verb == "dump") {
    fs::path const folder = request.at("folder").get<std::string>();
    for (auto const& tensor : gpu.dump(candidate)) {
      publish(folder / (tensor.name + ".npy"), npy_bytes(tensor), durability::cached);
    }
    return {};
  }
  auto const error = gpu.check(candidate);
  if (verb == "check") return {{"relative_l2", error.relative_l2}, {"worst", error.worst}};
  if (verb == "prove") {
    json mistakes = json::object();
    for (auto const& [mistake, caught] : gpu.prove_check(candidate)) mistakes[mistake] = caught;
    return mistakes;
  }
  if (std::string const objective = request.at("objective"); objective != time_objective) {
    return measurement_json(sample_objective(gpu, objective, {&candidate, 1}, 1).front());
  }
  double const best_us =
      optional_at<double>(request, "best_us").value_or(std::numeric_limits<double>::infinity());
  return measurement_json(sample_alone(gpu, candidate, best_us));
}

TOURNEY_ENTRY int serve_driver(device_factory const& make_device) {
  // A worker ends with its driver and only then: one that a signal to the whole job reached first
  // would be taken for a candidate's crash.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);

  channel link{descriptor(channel::worker_end)};
  std::unique_ptr<device> gpu;
  while (auto const line = link.receive(std::numeric_limits<double>::infinity())) {
    json reply;
    try {
      if (!gpu) gpu = make_device();
      reply["answer"] = answer_request(*gpu, json::parse(*line));
    } catch (candidate_failure const& failure) {
      reply = {{"outcome", name_of(failure.status)},
               {"message", failure.what()},
               {"spoiled", failure.spoils_worker}};
    } catch (std::exception const& failure) {
      reply = {{"outcome", name_of(outcome::not_launched)},
               {"message", failure.what()},
               {"spoiled", false}};
    }
    link.send(to_text(reply));
  }
  return 0;
}

}  // namespace tourney::detail
