#pragma once

#include <unistd.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <thread>
#include <vector>

#include "helpers/toy_family.hpp"
#include "tourney/study/study.hpp"
#include "tourney/support/channel.hpp"

namespace testing {

/// Stands in for a GPU inside a real worker process. The fastest config is tile=8 padded=true
/// unroll=3, at 10 µs, and each fault is acted out as a GPU would show it. The environment may set
/// SCRIPTED_GPU (the model; "none" for no GPU) and SCRIPTED_SM.
class scripted_device final : public tourney::detail::device {
  using failure = tourney::detail::candidate_failure;
  using outcome = tourney::outcome;
  using family = tourney::family<toy>;

 public:
  tourney::detail::device_info info() override {
    std::string const model = variable("SCRIPTED_GPU", "Scripted GPU");
    if (model == "crashes") std::abort();
    if (model == "none") throw tourney::error("no device is present");
    return {model, std::stoi(variable("SCRIPTED_SM", "90")), "no toolkit"};
  }

  void open(std::string const& id) override {
    constexpr int most_that_fits = 1'000'000;
    int const size = tourney::detail::parse_shape<toy>(id).size;
    if (size <= most_that_fits) return;
    throw failure(outcome::out_of_memory, "allocating " + std::to_string(size) + " bytes");
  }

  slot load(std::span<tourney::level const> levels) override {
    auto const [index, options] = tourney::detail::decode_levels<toy>(levels);
    if (options.fault == toy_fault::no_memory)
      throw failure(outcome::out_of_memory, "no workspace");
    auto const variant = tourney::detail::variants_of<toy>.items[index];
    double const us = 10 + std::abs(std::log2(variant.tile) - 3) + (variant.padded ? 0 : 0.5) +
                      0.25 * std::abs(options.unroll - 3);
    loaded_.push_back({options.fault == toy_fault::none ? us : 1, options.fault});
    if (is_broken_by_edit(variant.tile)) loaded_.back().fault = toy_fault::wrong;
    return loaded_.size() - 1;
  }

  slot load_peer() override {
    loaded_.push_back({20, toy_fault::none});
    return loaded_.size() - 1;
  }
  std::string peer_name() override { return "scripted peer"; }
  void unload() override { loaded_.clear(); }

  tourney::detail::accuracy check(slot at) override {
    switch (loaded_[at].fault) {
      case toy_fault::wrong: throw failure(outcome::wrong, "y[3] is 0, not 1");
      case toy_fault::traps: throw trap();
      case toy_fault::stalls: std::this_thread::sleep_for(std::chrono::seconds(20)); break;
      case toy_fault::dies_mid_reply:
        std::_Exit(::write(tourney::detail::channel::child_end, "{\"ans", 5) > 0 ? 7 : 8);
      default: break;
    }
    if (trapped_) throw trap();
    return {0.001, 0.002};
  }

  std::vector<double> time(std::span<slot const> turns) override {
    std::vector<double> samples;
    for (slot const at : turns) {
      if (loaded_[at].fault == toy_fault::traps_when_timed) throw trap();
      if (loaded_[at].fault == toy_fault::untimed) throw failure(outcome::not_timed, "no records");
      samples.push_back(loaded_[at].us);
    }
    return samples;
  }

  /// The objective "sloth" is lowest where time is highest.
  double sample(std::string const& /*objective*/, slot at) override { return 100 / loaded_[at].us; }

  std::vector<tourney::detail::sabotage> prove_check(slot /*at*/) override {
    return {{"zeros in all of y", true}};
  }

  std::vector<tourney::detail::host_tensor> dump(slot /*at*/) override {
    return {{"y", "<f4", {2, 3}, std::string(24, '\0')}};
  }

 private:
  struct candidate {
    double us;
    toy_fault fault;
  };

  /// As if a header that the kernel includes had been edited: the embedded source stays the same.
  static bool is_broken_by_edit([[maybe_unused]] int tile) {
#ifdef SCRIPTED_EDIT
    return tile == 8;
#else
    return false;
#endif
  }

  static std::string variable(char const* name, char const* otherwise) {
    char const* const value = std::getenv(name);
    return value != nullptr ? value : otherwise;
  }

  /// As on a GPU, a fault lasts as long as the process.
  failure trap() {
    trapped_ = true;
    return {outcome::crashed, "unspecified launch failure", true};
  }

  std::vector<candidate> loaded_;
  bool trapped_ = false;
};

/// The evaluator policy of a study on a `scripted_device`.
struct scripted_gpu {
  static constexpr bool is_device = true;

  template <class Tag>
  static void attach(tourney::detail::study_definition& definition) {
    using namespace tourney::detail;
    definition.families = {erase_family<Tag>(all_variants_built<Tag>())};
    definition.units.emplace("sloth", "per 100 us");
    definition.make_device = [] { return std::make_unique<scripted_device>(); };
  }
};

}  // namespace testing
