#pragma once

#include "tourney/search/causes.hpp"
#include "tourney/search/json.hpp"
#include "tourney/study/driver.hpp"

namespace tourney::detail {

inline void record_ledger(run const& finished, bool has_compiler, run_record& record) {
  failure_tally failures;
  for (auto const& line : finished.history()) {
    failures.add(line.result);
    record.attempts.push_back(
        record_of(line.stage, line.id ? config_text(finished.space(), *line.id) : json_text(),
                  line.result, line.at_seconds));
    if (has_compiler) record.attempts.back().compile_seconds = {line.result.compile_seconds};
  }
  if (record.status == "failed") return;
  if (auto const best = finished.best()) {
    record.selected_config = config_text(finished.space(), *best->id);
    record.search_best_us = best->result.us;
  } else {
    record.status = "failed";
    record.message = record.attempts.empty() ? "the arm proposed nothing"
                                             : "every attempt failed: " + failures.text();
  }
}

TOURNEY_ENTRY run_record drive(venue const& place, entrant const& player, budget limits,
                               int repetition, std::uint64_t first_seed) {
  run_record record{};
  record.workload = place.subject.id;
  record.family = place.subject.family;
  record.arm = player.name;
  record.repetition = repetition;
  record.seed = first_seed + repetition - 1;
  record.status = "completed";
  record.optimum_us = place.optimum_us;
  auto const attempt = [&](auto const& step) {
    try {
      step();
    } catch (budget_spent const&) {  // The arm's regular end, if it does not watch `done()`.
    } catch (campaign_stopped const&) {
      throw;
    } catch (std::exception const& cause) {
      record.status = "failed";
      record.message = cause.what();
    } catch (...) {
      record.status = "failed";
      record.message = "it threw something that is no std::exception";
    }
    return record.status != "failed";
  };
  if (!attempt([&] { place.where.measurer->open(place.subject); })) return record;

  // Shapes of a family often share a space. Without the id, they would share their draws too.
  std::uint64_t const stream = record.seed ^ player.salt ^ hash_name(place.subject.id);
  station const& where = place.where;
  run current(place.subject, *where.measurer,
              {limits,
               stream,
               repetition,
               where.time,
               {where.compiler.get(), where.in_flight, where.charges_cached}});
  current.begin_stage(player.name);
  if (attempt([&] { player.search(current); })) attempt([&] { current.drain(); });

  if (place.has_costs) record.readiness_seconds = current.state().clock.seconds();
  record.notes = current.state().notes;
  record_ledger(current, where.compiler != nullptr, record);
  return record;
}

TOURNEY_ENTRY std::vector<observation> observations_of(run_record const& record,
                                                       search_space const& space) {
  std::vector<observation> seen;
  for (auto const& line : record.attempts) {
    if (line.config.empty()) continue;
    seen.push_back({stored_config(space, line.config, "a stored attempt on " + record.workload),
                    {.status = line.outcome, .us = line.us.value_or(0), .message = line.message}});
  }
  return seen;
}

}  // namespace tourney::detail
