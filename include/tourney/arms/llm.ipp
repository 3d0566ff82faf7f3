#pragma once

#include <fmt/format.h>

#include <future>
#include <limits>

#include "tourney/arms/llm.hpp"
#include "tourney/arms/llm/prompt.hpp"
#include "tourney/arms/llm/proposals.hpp"

namespace tourney::detail {
namespace llm_steps {

inline constexpr int rounds_without_gain = 2;

/// The configs measured while the first request is in flight.
inline int opening_size(llm_options const& options) { return 1 + options.random_configs; }

/// A space that the opening uses up leaves a model nothing to choose, so none is asked.
inline bool needs_model(search_space const& space, llm_options const& options) {
  return space.size() > static_cast<std::size_t>(opening_size(options));
}

inline void measure_opening(run& current, llm_options const& options) {
  current.begin_stage("initial");
  auto const usual = current.space().default_config();
  for (int count = 0; count < opening_size(options) && !current.done(); ++count) {
    current.evaluate(usual && !current.tried(*usual) ? *usual : current.draw_untried());
  }
}

inline question question_for(llm_search const& arm, workload const& subject, retrieval const& found,
                             int repetition, std::span<attempt const> results = {}) {
  return {arm.provider, subject.id, subject.family, repetition,
          write_request(subject, found, arm.options.proposals, results)};
}

/// Notes a reply to a request sent at `asked_at`, and lets the run's clock wait for it.
inline void receive(run_state& state, model_reply const& reply, double asked_at) {
  auto& notes = state.notes;
  auto const add = [&](std::optional<long long>& total, std::optional<long long> count) {
    if (notes.provider_requests == 1) total = 0;
    total = total && count ? std::optional(*total + *count) : std::nullopt;
  };
  add(notes.input_tokens, reply.input_tokens);
  add(notes.output_tokens, reply.output_tokens);
  notes.model = reply.model;
  notes.llm_wait_missing |= !reply.latency_seconds;
  if (reply.latency_seconds) state.clock.advance_to(asked_at + *reply.latency_seconds);
}

/// Charges each of the reply's configs to the ledger. Gives why the reply was of no use, if so.
inline std::optional<std::string> try_reply(run& current, model_reply const& reply, int wanted) {
  bool const refused = reply.stop == stop_reason::refused;
  auto const read = read_proposals(current.space(), refused ? "" : reply.text, wanted);
  bool const truncated = reply.stop == stop_reason::truncated || read.cut_off;
  current.state().notes.truncated_replies += truncated ? 1 : 0;
  current.state().notes.unusable_replies += read.valid == 0 ? 1 : 0;
  current.begin_stage("llm");
  for (auto const& entry : read.entries) {
    if (current.done()) break;
    if (auto const* id = std::get_if<config>(&entry)) {
      current.evaluate(*id);
    } else {
      current.reject(std::get<std::string>(entry));
    }
  }
  if (read.valid > 0) return std::nullopt;
  if (refused) return "it refused to answer";
  if (truncated) return "its reply was cut off; raise --max-output-tokens";
  if (read.entries.empty()) return "its reply holds no config";
  return "every config was rejected, the first because " + std::get<std::string>(read.entries[0]);
}

inline double best_time(run const& current) {
  auto const best = current.best();
  return best ? best->result.us : std::numeric_limits<double>::infinity();
}

}  // namespace llm_steps

TOURNEY_ENTRY void llm_search::expect(workload const& subject, retrieval const& found,
                                      int repetition) const {
  if (!llm_steps::needs_model(subject.space, options)) return;
  desk->expect(llm_steps::question_for(*this, subject, found, repetition), options.rounds);
}

TOURNEY_ENTRY void llm_search::search(run& current, retrieval const& found) const {
  using namespace llm_steps;
  if (!needs_model(current.space(), options)) return measure_opening(current, options);
  if (current.remaining() <= opening_size(options)) {
    throw error(fmt::format("{} attempts leave none for the model's configs; allow more than {}",
                            current.remaining(), opening_size(options)));
  }
  auto& state = current.state();
  for (auto const& other : found.neighbours) state.notes.neighbours.push_back(other.id);
  if (!found.neighbours.empty()) state.notes.decision = "ContextualSearch";

  bool took_part = false;
  std::optional<std::string> complaint;
  for (int round = 0, idle = 0; round < options.rounds && idle < rounds_without_gain; ++round) {
    if (current.done()) break;
    auto const asked =
        question_for(*this, current.workload(), found, state.plan.repetition,
                     current.history().first(round == 0 ? 0 : current.history().size()));
    double const asked_at = state.clock.seconds();
    auto pending = std::async(std::launch::async, [&] { return desk->answer(asked); });
    ++state.notes.provider_requests;
    if (round == 0) measure_opening(current, options);
    auto const reply = pending.get();
    receive(state, reply, asked_at);
    double const before = best_time(current);
    complaint = try_reply(current, reply, options.proposals);
    took_part |= !complaint;
    idle = best_time(current) < before ? 0 : idle + 1;
  }
  if (complaint && !took_part) {
    throw error(fmt::format("{} gave no usable config: {}", state.notes.model, *complaint));
  }
}

}  // namespace tourney::detail
