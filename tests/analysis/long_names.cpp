#include <array>

#include "analysis/analysed.hpp"
#include "analysis/invented_study.hpp"
#include "helpers/errors.hpp"
#include "tourney/analysis/report/terminal.hpp"

namespace {

using namespace tourney::detail;

TEST_SUITE("analysis") {
  TEST_CASE(
      "long names that differ at their ends stay apart, and a paper's tables hold them whole") {
    std::string const stem = "contextual_rag_llm+placebo+neighbours=";
    testing::analysed const found(testing::invented_study({{stem + "1"}, {stem + "8", 1.1}}));
    CHECK_MENTIONS(found.text, "neighbours=8 / context");
    CHECK_MENTIONS(found.file("figures/latency.svg"), "=8 / ");
    CHECK_MENTIONS(found.file("figures/progress_attempts.svg"), "neighbours=8");
    CHECK_MENTIONS(found.file("figures/regret.svg"), "=8");
    CHECK_MENTIONS(found.file("tables.tex"), R"(=8 / contextual\_rag\_llm+placebo+neighbours=1 &)");
  }

  TEST_CASE("an abridged name fits, and keeps whole characters") {
    tourney::random_stream draws(3);
    for (int trial = 0; trial < 2000; ++trial) {
      std::string name;
      for (auto left = draws.below(40); left > 0; --left)
        name += std::array{"a", "µ", "–", " / "}[draws.below(4)];
      std::size_t const width = 8 + draws.below(40);
      auto const shown = reporting::fitted(name, width);
      CHECK(reporting::length_of(shown) == std::min(width, reporting::length_of(name)));
      CHECK_NOTHROW(static_cast<void>(json(shown).dump()));  // It refuses broken UTF-8.
    }
  }
}

}  // namespace
