#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tourney/search/retriever.hpp"
#include "tourney/support/text.hpp"

namespace tourney {

namespace detail {

class model_desk;
class prior;

/// The parts of an `arm_setup` that belong to the engine and the built-in arms.
struct setup_state {
  std::shared_ptr<corpus const> past{};  ///< Null if the user gave none.
  std::shared_ptr<model_desk> models{};
  std::map<std::string, std::string> settings{};
  std::vector<std::function<void(workload const&, int repetition)>> preflight{};
  std::shared_ptr<prior const> given_prior{};  ///< If there is one, it is `past` too.
  std::size_t neighbours = 0;  ///< Unless this is 0, every lookup in `past` gives that many.
  mutable bool asked_for_past = false;
};

}  // namespace detail

/// What an arm or a retriever is offered, and what it tells, before any run starts. One that needs
/// it has `void set_up(tourney::arm_setup&)`. See docs/arms.md.
class arm_setup {
 public:
  explicit arm_setup(detail::setup_state state = {}) : state_(std::move(state)) {}

  /// Records a setting in the manifest. Results made under another value are not reused.
  template <class... Values>
  void describe(std::string const& name, Values const&... values) {
    std::string text;
    char const* gap = "";
    (text.append(std::exchange(gap, " ")).append(detail::text_of(values)), ...);
    state_.settings[name] = text;
  }

  [[nodiscard]] bool has_corpus() const {
    state_.asked_for_past = true;
    return state_.past != nullptr;
  }

  /// The corpus, which the manifest then records. Without one, nothing runs.
  [[nodiscard]] std::shared_ptr<corpus const> use_corpus() {
    if (!has_corpus()) {
      throw error(
          "a retrieval arm needs a corpus: give one with --corpus DIR, or give --prior. To make "
          "one from campaigns or landscapes, run `tourney corpus build DIR PATH...`");
    }
    state_.settings.merge(state_.past->settings());
    // A new kernel is embedded here, so that no run pays for it and a dead server shows at once.
    before_runs([past = state_.past](workload const& subject, int repetition) {
      if (repetition == 1) static_cast<void>(past->lookup(subject, 0, 0));
    });
    return state_.past;
  }

  /// `check` is called for each workload and repetition, to throw if the run will lack something.
  void before_runs(std::function<void(workload const&, int repetition)> check) {
    state_.preflight.push_back(std::move(check));
  }

  /// Sets up an arm or a retriever that the caller holds, and records a retriever's description.
  template <class Part>
  void include([[maybe_unused]] Part& part) {
    constexpr bool sets_up = requires { part.set_up(*this); };
    static_assert(
        sets_up || !requires { &Part::set_up; },
        "tourney: set_up must take a tourney::arm_setup&; see docs/arms.md");
    if constexpr (sets_up) part.set_up(*this);
    if constexpr (retriever<Part>) describe("retriever", part.describe());
  }

  /// For the engine and the built-in arms; not a stable interface.
  [[nodiscard]] detail::setup_state& state() { return state_; }

 private:
  detail::setup_state state_;
};

}  // namespace tourney
