#pragma once

#include <fmt/format.h>

#include <future>
#include <limits>
#include <set>

#include "tourney/arms/llm.hpp"
#include "tourney/arms/llm/prompt.hpp"
#include "tourney/arms/llm/proposals.hpp"
#include "tourney/arms/ranked_trials.hpp"
#include "tourney/support/digest.hpp"

namespace tourney::detail {
namespace llm_steps {

inline constexpr int rounds_without_gain = 2;

/// The configs measured while the first request is in flight.
inline int opening_size(llm_options const& options) { return 1 + options.random_configs; }

/// A space that the opening uses up leaves a model nothing to choose, so none is asked.
inline bool needs_model(search_space const& space, llm_options const& options) {
  auto const opening = static_cast<std::size_t>(opening_size(options));
  if (space.listed() || space.empty()) return !space.empty() && space.size() > opening;
  random_stream random(0);
  auto const drawn = space.draw(random, 16 * opening);
  return std::set<point>(drawn.begin(), drawn.end()).size() > opening;
}

inline std::size_t room_in_later_rounds(search_space const& space, llm_options const& options) {
  return room_for_results(space, opening_size(options) + (options.rounds - 1) * options.proposals);
}

inline question question_for(llm_search const& arm, workload const& subject, retrieval const& found,
                             int repetition, std::span<attempt const> results = {}) {
  return {arm.provider, subject.id, subject.family, repetition,
          write_request(subject, found, arm.options.proposals, results,
                        room_in_later_rounds(subject.space, arm.options))};
}

/// The same in every sitting. A run starts in the stage that has its arm's name.
inline std::string name_of_search(run& current, question const& first) {
  return short_digest(fmt::format("{}\n{}\n{}\n{}\n{}\n{}", current.state().stage,
                                  current.history().empty() && current.pending() == 0,
                                  current.state().plan.seed, first.repetition, first.provider,
                                  first.request.prompt));
}

/// Counts so many requests, each with the tokens of `reply`. That is the best figure there is for a
/// try that went unanswered.
inline void charge(run_notes& notes, int requests, model_reply const& reply) {
  if (requests == 0) return;
  auto const add = [&](std::optional<long long>& total, std::optional<long long> count) {
    if (notes.provider_requests == 0) total = 0;
    total = total && count ? std::optional(*total + requests * *count) : std::nullopt;
  };
  add(notes.input_tokens, reply.input_tokens);
  add(notes.output_tokens, reply.output_tokens);
  notes.provider_requests += requests;
}

/// Asks, and measures the opening meanwhile. Notes the cost, and lets the run's clock wait.
inline model_reply take_turn(llm_search const& arm, run& current, question const& asked,
                             model_reply const& previous) {
  auto& state = current.state();
  double const asked_at = state.clock.seconds();
  auto pending = std::async(std::launch::async, [&] { return arm.desk->answer(asked); });
  if (asked.round == 0) measure_opening(current, opening_size(arm.options));
  model_reply reply;
  try {
    reply = pending.get();
  } catch (std::exception const&) {
    int const unanswered = arm.desk->cost_of(asked.turn).unanswered;
    charge(state.notes, unanswered, previous);
    if (unanswered == 0) ++state.notes.provider_requests;  // It was turned down, at no cost.
    throw;
  }
  charge(state.notes, 1 + arm.desk->cost_of(asked.turn).unanswered, reply);
  state.notes.model = reply.model;
  state.notes.llm_wait_missing |= !reply.latency_seconds;
  if (reply.latency_seconds) state.clock.advance_to(asked_at + *reply.latency_seconds);
  return reply;
}

/// Charges each of the reply's configs to the ledger. Gives why the reply was of no use, if so.
inline std::optional<std::string> try_reply(run& current, model_reply const& reply, int wanted) {
  bool const refused = reply.stop == stop_reason::refused;
  bool const malformed = reply.stop == stop_reason::malformed;
  auto const read = read_proposals(current.space(), refused || malformed ? "" : reply.text, wanted);
  bool const truncated = reply.stop == stop_reason::truncated || read.cut_off;
  current.state().notes.truncated_replies += truncated ? 1 : 0;
  current.state().notes.unusable_replies += read.valid == 0 ? 1 : 0;
  current.begin_stage("llm");
  for (auto const& entry : read.entries) {
    if (current.done()) break;
    if (auto const* id = std::get_if<config>(&entry)) {
      current.propose(*id);
    } else {
      current.reject(std::get<std::string>(entry));
    }
  }
  current.drain();
  if (read.valid > 0) return std::nullopt;
  if (refused) return "it refused to answer";
  if (malformed) return "its provider could not hold the reply to the schema; try --no-schema";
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
  desk->expect(llm_steps::question_for(*this, subject, found, repetition), options.rounds,
               llm_steps::room_in_later_rounds(subject.space, options));
}

TOURNEY_ENTRY void llm_search::search(run& current, retrieval const& found) const {
  using namespace llm_steps;
  if (!needs_model(current.space(), options))
    return measure_opening(current, opening_size(options));
  if (current.remaining() <= opening_size(options)) {
    throw error(fmt::format("{} attempts leave none for the model's configs; allow more than {}",
                            current.remaining(), opening_size(options)));
  }
  auto& state = current.state();
  for (auto const& other : found.neighbours) state.notes.neighbours.push_back(other.id);
  if (!found.neighbours.empty()) state.notes.decision = "ContextualSearch";

  int const repetition = state.plan.repetition;
  auto asked = question_for(*this, current.workload(), found, repetition);
  auto const turn_of = [name = name_of_search(current, asked)](int round) {
    return fmt::format("{}-{}", name, round + 1);
  };
  bool took_part = false;
  std::optional<std::string> complaint;
  model_reply reply;
  int round = 0;
  for (int idle = 0; round < options.rounds && idle < rounds_without_gain && !current.done();
       ++round) {
    if (round > 0)
      asked = question_for(*this, current.workload(), found, repetition, current.history());
    asked.round = round;
    asked.turn = turn_of(round);
    reply = take_turn(*this, current, asked, reply);
    double const before = best_time(current);
    complaint = try_reply(current, reply, options.proposals);
    took_part |= !complaint;
    idle = best_time(current) < before ? 0 : idle + 1;
  }
  // Under other timings, an interrupted sitting may have gone further than this one.
  for (; round < options.rounds; ++round) {
    auto const paid = desk->cost_of(turn_of(round));
    charge(state.notes, paid.unanswered + (paid.reply ? 1 : 0), paid.reply.value_or(reply));
  }
  if (complaint && !took_part) {
    throw error(fmt::format("{} gave no usable config: {}", state.notes.model, *complaint));
  }
}

}  // namespace tourney::detail
