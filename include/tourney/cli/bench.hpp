#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <memory>
#include <thread>

#include "tourney/cli/sweep.hpp"
#include "tourney/search/space_json.hpp"
#include "tourney/support/csv.hpp"

namespace tourney::detail {

/// A sweep drives a GPU to its power limit, which lowers its clocks for a while.
inline void let_gpu_rest() { std::this_thread::sleep_for(std::chrono::milliseconds(250)); }

/// The fastest of a landscape's best few on a rested GPU.
inline config pick_champion(landscape const& swept, evaluator& measurer) {
  constexpr std::size_t shortlist = 4;
  std::vector<config> best;
  for (config id = 0; id < swept.results.size(); ++id) {
    if (swept.results[id].ok()) best.push_back(id);
  }
  std::stable_sort(best.begin(), best.end(),
                   [&](config a, config b) { return swept.results[a].us < swept.results[b].us; });
  best.resize(std::min(shortlist, best.size()));
  let_gpu_rest();
  auto const fresh = measurer.compare(swept.workload, best);
  auto const fastest = std::min_element(fresh.begin(), fresh.end(), [](auto& a, auto& b) {
    return std::pair(!a.ok(), a.us) < std::pair(!b.ok(), b.us);
  });
  return best[fastest - fresh.begin()];
}

struct bench_row {
  std::string workload;
  std::string config;
  double us = 0;
  std::string peer;
  double peer_us = 0;
};

inline std::string bench_csv(std::vector<bench_row> const& rows) {
  auto const to_nanoseconds = [](double us) { return std::round(us * 1000) / 1000; };
  return to_csv(rows, [&](csv_writer& cell, bench_row const& row) {
    cell("workload", row.workload);
    cell("config", row.config);
    cell("us", to_nanoseconds(row.us));
    cell("peer", row.peer);
    cell("peer_us", to_nanoseconds(row.peer_us));
  });
}

inline void add_bench_command(CLI::App& app, study_definition const& study) {
  struct flags {
    live_options live{.workloads = {}, .preload = false};
    std::string landscapes;
    std::string out;
  };
  auto const given = std::make_shared<flags>();
  auto* const command = app.add_subcommand("bench", "Time each best config beside its peer");
  command->add_option("--out", given->out, "The CSV file to write")->required();
  command->add_option("--landscapes", given->landscapes,
                      "Sweeps to use; missing ones are recorded there (default: OUT.landscapes)");
  add_live_flags(*command, given->live);
  command->footer("Example: bench --workloads matmul --out results/bench.csv");
  command->callback([&study, given] {
    auto const bench = connect(study, given->live);
    fs::path const folder =
        given->landscapes.empty() ? given->out + ".landscapes" : given->landscapes;
    std::vector<bench_row> rows;
    for_each_workload(bench.workloads, [&](workload const& subject) {
      config const id = pick_champion(sweep_workload(bench, subject, folder), bench.worker());
      let_gpu_rest();
      auto const [ours, theirs, peer] = bench.worker().compare_with_peer(subject, id);
      fmt::print("{:<36} {:>9.2f} us {:>9.2f} us {:<15} {:.3f}\n", subject.id, ours.us, theirs.us,
                 peer, ours.us / theirs.us);
      rows.push_back(
          {subject.id, to_text(config_json(subject.space, id)), ours.us, peer, theirs.us});
      publish(given->out, bench_csv(rows));
    });
  });
}

}  // namespace tourney::detail
