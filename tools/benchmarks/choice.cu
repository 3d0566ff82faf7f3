// Asks an exported header for its choices, and times that. It needs no GPU. For each workload id on
// standard input it prints a line of JSON. dispatch.py compiles it, with HEADER and DISPATCH
// defined.

#include <chrono>
#include <cmath>
#include <iostream>
#include <string>
#include <tourney/family/describe.hpp>

#include HEADER

template <class Dispatch>
void report(std::string const& id) {
  using namespace tourney::detail;
  using tag = typename Dispatch::table::tag;
  constexpr int calls = 20'000;
  auto const subject = describe_workload<tag>(id);
  auto const size = parse_shape<tag>(id);
  auto const row = Dispatch::choose(size);
  tourney::point levels;
  append_levels<tag>(setting_of<tag>{size, Dispatch::table::variants[row.variant], row.options},
                     levels);

  auto const* volatile const hidden = &size;  // Or one call would serve for all.
  [[maybe_unused]] std::size_t volatile sink = 0;
  double least = HUGE_VAL;
  for (int batch = 0; batch < 10; ++batch) {
    auto const start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls / 10; ++call) sink = Dispatch::choose(*hidden).variant;
    std::chrono::duration<double, std::nano> const took = std::chrono::steady_clock::now() - start;
    least = std::min(least, took.count() * 10 / calls);
  }
  std::cout << R"({"workload": ")" << subject.id << R"(", "ns": )" << least << R"(, "config": {)";
  for (std::size_t at = 0; at < levels.size(); ++at) {
    auto const& knob = subject.space.knobs()[at];
    std::cout << (at > 0 ? ", \"" : "\"") << knob.name << "\": \"" << knob.values[levels[at]].text
              << '"';
  }
  std::cout << "}}\n";
}

int main() {
  for (std::string id; std::cin >> id;) report<DISPATCH>(id);
}
