#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <memory>
#include <thread>

#include "tourney/cli/live_flags.hpp"
#include "tourney/measure/sweep.hpp"
#include "tourney/search/json.hpp"
#include "tourney/support/csv.hpp"
#include "tourney/support/output_guard.hpp"

namespace tourney::detail {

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

inline void define_bench(CLI::App& command, study_definition const& study) {
  struct flags {
    live_options live{.workloads = {}, .preload = false};
    std::string landscapes;
    std::string out;
  };
  auto const given = std::make_shared<flags>();
  command.add_option("--out", given->out, "The CSV file to write")->required();
  command.add_option("--landscapes", given->landscapes,
                     "Sweeps to use; missing ones are recorded there (default: OUT.landscapes)");
  add_live_flags(command, given->live);
  command.footer("Example: bench --workloads matmul --out results/bench.csv");
  command.callback([&study, given] {
    require_own_output(given->out, "a table that bench wrote", [](std::string_view bytes) {
      std::string const table = bench_csv({bench_row{}});
      return bytes.substr(0, bytes.find_first_of("\r\n")) ==
             table.substr(0, table.find_first_of("\r\n"));
    });
    fs::path const folder =
        given->landscapes.empty() ? given->out + ".landscapes" : given->landscapes;
    std::vector<bench_row> rows;
    for_each_venue(live_venues(study, given->live), [&](venue const& place) {
      workload const& subject = place.subject;
      auto const [id, times] = bench(place.where, sweep(place.where, subject, folder));
      auto const& [ours, theirs, peer] = times;
      fmt::print("{:<36} {:>9.2f} us {:>9.2f} us {:<15} {:.3f}\n", subject.id, ours.us, theirs.us,
                 peer, ours.us / theirs.us);
      rows.push_back({subject.id, config_text(subject.space, id), ours.us, peer, theirs.us});
      publish(given->out, bench_csv(rows));
    });
  });
}

}  // namespace tourney::detail
