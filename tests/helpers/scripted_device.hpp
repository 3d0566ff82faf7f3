#pragma once

#include <unistd.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <random>
#include <thread>
#include <utility>
#include <vector>

#include "helpers/toy_family.hpp"
#include "tourney/study/study.hpp"
#include "tourney/support/channel.hpp"

namespace testing {

/// Stands in for a GPU inside a real worker process. The fastest config is tile=8 padded=true
/// unroll=3, at 10 µs, and each fault is acted out as a GPU would show it. The environment may set
/// SCRIPTED_GPU (the model; "none" for no GPU), SCRIPTED_SM, SCRIPTED_FLAW (one that a single
/// check does not show, in every config whose tile is 8, or in the GPU itself), and SCRIPTED_CARD:
/// a folder that stands for one GPU, on which a sample that overlaps another's takes twice as long.
class scripted_device final : public tourney::detail::device {
  using failure = tourney::detail::candidate_failure;
  using outcome = tourney::outcome;
  using family = tourney::family<toy>;

 public:
  std::string id() override { return card_; }

  tourney::detail::device_info info() override {
    std::string const model = variable("SCRIPTED_GPU", "Scripted GPU");
    if (model == "crashes") std::abort();
    if (model == "none") throw tourney::error("no device is present");
    return {model, std::stoi(variable("SCRIPTED_SM", "90")), "no toolkit"};
  }

  tourney::detail::opened_workload open(std::string const& id,
                                        tourney::detail::input_set const& kind) override {
    inputs_ = kind;
    constexpr int most_that_fits = 1'000'000;
    int const size = tourney::detail::parse_shape<toy>(id).size;
    if (size <= most_that_fits) return {"scripted peer", {"a peak"}};
    throw failure(outcome::out_of_memory, "allocating " + std::to_string(size) + " bytes");
  }

  /// A module is the text that the scripted compiler was given.
  void install(std::string const& module, std::string const& code) override {
    modules_[module] = code;
  }

  slot load(std::span<tourney::level const> levels,
            tourney::detail::variant_address const& address) override {
    auto const chosen = tourney::detail::setting_at<toy>(levels);
    family::options const& options = chosen;
    family::variant const& variant = chosen;
    if (!address.module.empty() &&
        modules_.at(address.module).find(address.entry) == std::string::npos)
      throw tourney::error("the module lacks this variant");
    if (options.fault == toy_fault::no_memory)
      throw failure(outcome::out_of_memory, "no workspace");

    double const us = 10 + std::abs(std::log2(variant.tile) - 3) + (variant.padded ? 0 : 0.5) +
                      0.25 * std::abs(options.unroll - 3);
    loaded_.push_back(
        {options.fault == toy_fault::none ? us : 1, options.fault, variant.tile == 8});
    others_ran_ = others_ran_ || variant.tile != 8;
    if (is_broken_by_edit(variant.tile)) loaded_.back().fault = toy_fault::wrong;
    return loaded_.size() - 1;
  }

  slot load_peer() override {
    loaded_.push_back({20, toy_fault::none});
    return loaded_.size() - 1;
  }
  void unload() override { loaded_.clear(); }

  tourney::detail::accuracy check(slot at, int poison) override {
    act_out(at, "race", flaw_ == "race" && std::random_device()() % 8 == 0);
    act_out(at, "leans_on_others", !others_ran_);
    act_out(at, "memorises", inputs_.seed != 0);
    act_out(at, "peak", inputs_.hard_input == 1);
    act_out(at, "reads_poison", poison == 0);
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

  void check_order(slot at) override { act_out(at, "ignores_stream", true); }

  bool shares_state(slot /*at*/) override { return flaw_ == "constants"; }

  bool is_shared(bool /*thorough*/) override {
    return flaw_ == "always_shared" || (flaw_ == "briefly_shared" && ++looks_ < 4);
  }

  std::vector<double> time(std::span<slot const> turns) override {
    double const slowing = card_.empty() || occupy_card() ? 1 : 2;
    std::vector<double> samples;
    for (slot const at : turns) {
      if (loaded_[at].fault == toy_fault::traps_when_timed) throw trap();
      if (loaded_[at].fault == toy_fault::untimed) throw failure(outcome::not_timed, "no records");
      act_out(at, "second_stream", true);
      samples.push_back(slowing * loaded_[at].us *
                        (flaw_ == "briefly_shared" && looks_ < 4 ? 0.5 : 1));
    }
    return samples;
  }

  /// The objective "sloth" is lowest where time is highest.
  double sample(std::string const& /*objective*/, slot at) override { return 100 / loaded_[at].us; }

  std::vector<tourney::detail::sabotage> prove_check(slot /*at*/) override {
    return {{"zeros in all of y", flaw_ != "weak_check"}};
  }

  std::vector<tourney::detail::host_tensor> dump(slot /*at*/) override {
    return {{"y", "<f4", {2, 3}, std::string(24, '\0')}};
  }

 private:
  struct candidate {
    double us;
    toy_fault fault;
    bool flawed = false;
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

  void act_out(slot at, char const* flaw, bool shows) const {
    if (flaw_ == flaw && shows && loaded_[at].flawed) throw failure(outcome::wrong, flaw);
  }

  /// For a millisecond. False if another process was there first.
  [[nodiscard]] bool occupy_card() const {
    bool const alone = std::filesystem::create_directory(card_ + "/in use");
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (alone) std::filesystem::remove(card_ + "/in use");
    return alone;
  }

  /// As on a GPU, a fault lasts as long as the process.
  failure trap() {
    trapped_ = true;
    return {outcome::crashed, "unspecified launch failure", true};
  }

  std::vector<candidate> loaded_;
  std::map<std::string, std::string> modules_;
  bool trapped_ = false;
  std::string flaw_ = variable("SCRIPTED_FLAW", "");
  std::string card_ = variable("SCRIPTED_CARD", "");
  tourney::detail::input_set inputs_;
  bool others_ran_ = false;
  int looks_ = 0;
};

/// The evaluator policy of a study on a `scripted_device`.
struct scripted_gpu {
  static constexpr bool is_device = true;

  template <bool OnDemand, class... Tags>
  static void attach(tourney::detail::study_definition& definition) {
    using namespace tourney::detail;
    definition.families = {erase_family<Tags>()...};
    definition.units.emplace("sloth", "per 100 us");
    definition.make_device = [] { return std::make_unique<scripted_device>(); };
  }
};

}  // namespace testing
