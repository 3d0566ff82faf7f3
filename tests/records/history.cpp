#include "tourney/records/history.hpp"

#include <doctest/doctest.h>

#include "tourney/support/random.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

TEST_SUITE("records") {
  TEST_CASE("a config's verdict is any failure, or else its fresh median, in any order") {
    std::vector<observation> seen{{0, {.us = 1}},
                                  {0, {.us = 8}, true},
                                  {0, {.us = 10}, true},
                                  {1, {.us = 2}, true},
                                  {1, {outcome::wrong}},
                                  {2, {.us = 5}},
                                  {2, {outcome::duplicate}},
                                  {3, {outcome::not_timed}}};
    random_stream random(1);
    for (int trial = 0; trial < 20; ++trial) {
      random.shuffle(seen);
      auto const verdicts = verdicts_of(seen);
      REQUIRE(verdicts.size() == 3);
      CHECK(verdicts[0].result.us == 9);
      CHECK(verdicts[1].result.status == outcome::wrong);
      CHECK(first_configs(fastest_first(verdicts), 5) == std::vector<config>{2, 0});
    }
  }
}

}  // namespace
