// Times opening, verifying and searching corpora of 100,000 records. See docs/retrieval.md.

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <string>
#include <vector>

#include "tourney/retrieval/corpus.hpp"
#include "tourney/retrieval/corpus_folder.hpp"
#include "tourney/retrieval/identity.hpp"
#include "tourney/retrieval/token_embedder.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

constexpr std::size_t records = 100'000;
constexpr std::size_t knob_count = 8;
constexpr std::size_t values = 4;

/// A random third of the grid is valid, about 22,000 configs, so most hints have to be mapped.
workload synthetic_workload(random_stream& random) {
  std::vector<knob_info> knobs(knob_count);
  std::size_t grid = 1;
  for (std::size_t at = 0; at < knob_count; ++at, grid *= values) {
    knobs[at].name = fmt::format("knob_{}", at);
    for (int value = 32; knobs[at].values.size() < values; value *= 2) {
      knobs[at].values.push_back({knob_value::kind::number, 1.0 * value, std::to_string(value)});
    }
  }
  std::vector<level> table;
  for (std::size_t point = 0; point < grid; ++point) {
    if (random.below(3) != 0) continue;
    for (std::size_t step = 1; step < grid; step *= values) {
      table.push_back(static_cast<level>(point / step % values));
    }
  }
  workload subject;
  subject.family = "synthetic";
  subject.gpu = "NVIDIA H100 80GB HBM3";
  subject.shape = {{"m"}, {"k"}, {"n"}};
  for (int line = 0; line < 200; ++line) subject.source += fmt::format("x{0} += y[{0}];\n", line);
  subject.space = search_space(knobs, table);
  return subject;
}

void reshape(workload& subject, random_stream& random) {
  subject.id = subject.family;
  for (auto& [name, extent] : subject.shape) {
    extent = 1 + static_cast<long long>(random.below(16384));
    subject.id += fmt::format("-{}", extent);
  }
}

/// Every kernel is a version of the one that asks, so no workload is ruled out early.
corpus_contents synthetic_contents(workload subject, std::size_t kernels, std::size_t each,
                                   random_stream& random) {
  token_embedder const embeds;
  corpus_contents contents{embeds.name(), probe_with(embeds)};
  kernel_text text = kernel_text_of(subject);
  past_kernel kernel = identify(subject, text).kernel;
  kernel.embedding = embedding::of(embeds.embed(text));
  while (contents.kernels.size() < kernels) {
    kernel.source_hash = kernel.digest = sha256(kernel.digest);
    contents.kernels.push_back(kernel);
  }
  text.source.clear();
  while (contents.workloads.size() < records / each) {
    reshape(subject, random);
    past_workload entry = identify(subject, text).subject;
    entry.kernel = random.below(kernels);
    for (double us = 10; entry.results.size() < each; us += random.uniform()) {
      json config = json::array();
      while (config.size() < knob_count) config.push_back(32 << random.below(values));
      entry.results.push_back({to_text(config), us, "landscape " + subject.id + ".t4.json.gz"});
    }
    contents.workloads.push_back(std::move(entry));
  }
  return contents;
}

/// Sorted milliseconds of processor time, which other programs disturb less than wall time. The
/// work has one thread and reads cached files, so on an idle machine the two agree.
template <class Action>
std::vector<double> times_of(int count, Action const& action) {
  std::vector<double> times;
  for (int trial = 0; trial < count; ++trial) {
    std::clock_t const start = std::clock();
    action();
    times.push_back(1000 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  std::sort(times.begin(), times.end());
  return times;
}

void measure(fs::path const& folder, std::size_t kernels, std::size_t each) {
  random_stream random(1);
  workload subject = synthetic_workload(random);
  auto const signer = ed25519_key::generate();
  corpus_folder::start(folder, signer);
  corpus_folder(folder, {}).append(synthetic_contents(subject, kernels, each, random), signer);

  auto const opening = times_of(5, [&] { open_corpus({.folder = folder}); });
  auto const past = open_corpus({.folder = folder});
  auto const lookups = times_of(200, [&] {
    reshape(subject, random);
    if (past->lookup(subject, 3).neighbours.size() != 3) throw error("a lookup missed");
  });
  fmt::print("{:9} {:7} {:8.0f} {:10.2f} {:9.2f}\n", records / each, kernels, opening[2],
             lookups[100], lookups[189]);
}

}  // namespace

int main() {
  fs::path const folder = fs::temp_directory_path() / fmt::format("tourney-corpus-{}", ::getpid());
  fmt::print("workloads kernels  open ms  lookup ms  95th pct\n");
  measure(folder, 100, 32);
  measure(folder, 100, 1);
  measure(folder, 5000, 1);
  fs::remove_all(folder);
}
