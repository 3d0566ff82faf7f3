// Users' arms, and the parts that they put inside shipped ones.

#include "helpers/bowl.hpp"
#include "helpers/errors.hpp"
#include "tourney/arms/built_in.hpp"
#include "tourney/arms/labelled.hpp"
#include "tourney/measure/variant_sources.hpp"
#include "tourney/study/arm_selection.hpp"
#include "tourney/study/driver.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

/// Its second hint lies past the end of a bowl's space.
template <config Id>
struct stray_retriever {
  static std::string describe() { return "stray"; }
  static retrieval lookup(workload const& /*subject*/) {
    return {1, {{"bowl-8", "", 1, 0, {{0, 1}, {Id, 2}}}}};
  }
};

struct stray_surrogate : random_forest {
  static std::vector<std::size_t> deciding_knobs(std::span<level const> /*levels*/,
                                                 random_stream& /*random*/) {
    return {3};
  }
};

struct silent_provider {
  static std::string describe() { return "silent"; }
  static model_reply ask(model_request const& /*request*/) { return {}; }
};

struct derived_lfbo : lfbo<> {};

struct throws_a_number {
  static constexpr arm_traits traits{.name = "thrower", .attempts = 1};
  static void search(run& /*current*/) { throw 7; }  // NOLINT(hicpp-exception-baseclass)
};

template <class Arm>
bool is_tied_to_code() {
  auto const entered = enter_arms({erase_arm<Arm>()}, {}, {});
  return entered.controls.contains("arm code of " + std::string(Arm::traits.name));
}

template <class Arm>
std::string failure_of() {
  landscape const recorded = testing::bowl();
  venue const place{recorded.workload, replay_station(recorded)};
  auto const entered = enter_arms({erase_arm<Arm>()}, {}, {});
  entered.expect({place}, 1);
  auto const record = drive(place, entered.entrants[0], {.attempts = 200}, 1);
  CHECK(record.status == "failed");
  return record.message;
}

TEST_SUITE("study") {
  TEST_CASE("an arm is tied to the program's code if any part of it is a user's") {
    for (auto const& entry : built_in_arms()) CHECK_MESSAGE(entry.shipped, entry.name);
    static_assert(is_shipped<contextual_rag_llm<openai_chat<"x">, nearest<2, 1>>>);
    CHECK_FALSE(
        is_tied_to_code<labelled<"few", lfbo<random_forest, lfbo_options{.parents = 1}>>>());
    CHECK_FALSE(is_tied_to_code<auto_with<no_retrieval>>());

    CHECK(is_tied_to_code<throws_a_number>());
    CHECK(is_tied_to_code<derived_lfbo>());
    CHECK(is_tied_to_code<labelled<"mine", then<throws_a_number, random_search>>>());
    CHECK(is_tied_to_code<then<llm<claude>, lfbo<stray_surrogate>>>());
    CHECK(is_tied_to_code<llm<silent_provider>>());
    CHECK(is_tied_to_code<llm<claude, stray_retriever<1>>>());
    CHECK(is_tied_to_code<auto_with<stray_retriever<1>>>());
    CHECK(is_tied_to_code<rag_seeded_lfbo<stray_retriever<1>>>());
  }

  TEST_CASE("a user's arm is not passed over for a shipped one of its name") {
    auto known = built_in_arms();
    known.push_back(erase_arm<derived_lfbo>());
    CHECK_MENTIONS(testing::error_of([&] { select_arms(known, {"lfbo"}); }), "two arms named lfbo");
  }

  TEST_CASE("a hint outside the space fails its run, with the cause") {
    auto const* const cause = "hint from bowl-8 is config 4000000000, but the space has only 512";
    using far = stray_retriever<4'000'000'000>;
    CHECK_MENTIONS(failure_of<rag_seeded_lfbo<far>>(), cause);
    CHECK_MENTIONS(failure_of<auto_with<far>>(), cause);
    CHECK_MENTIONS((failure_of<llm<silent_provider, far>>()), cause);
    CHECK_MENTIONS(failure_of<auto_with<stray_retriever<512>>>(), "is config 512");
  }

  TEST_CASE("so does a surrogate's knob outside it, and an exception of any type") {
    CHECK_MENTIONS(failure_of<lfbo<stray_surrogate>>(), "names knob 3, but the space has only 3");
    CHECK_MENTIONS(failure_of<throws_a_number>(), "no std::exception");
  }
}

}  // namespace
