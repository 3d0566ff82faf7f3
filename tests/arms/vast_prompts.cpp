#include <doctest/doctest.h>

#include "helpers/errors.hpp"
#include "helpers/vast_space.hpp"
#include "tourney/arms/llm/prompt.hpp"
#include "tourney/arms/llm/proposals.hpp"
#include "tourney/arms/llm/value_lists.hpp"

TEST_SUITE("arms") {
  TEST_CASE("a prompt summarises long ranges, and says that its count is an estimate") {
    using namespace tourney::detail;
    auto const subject = testing::vast_space({65'535, 3}, {[](auto at) { return at[0] % 2 == 1; }});
    auto const request = write_request(subject, {}, 15);
    CHECK(request.prompt.size() + request.schema.size() < 2000);
    CHECK_MENTIONS(request.prompt, "- k0 [1 to 65535 in steps of 1]\n- k1 [1,2,3]\n");
    CHECK_MENTIONS(request.prompt, "by an estimate");
    CHECK_MENTIONS(request.schema, R"("k0":{"type":"number"})");
    auto const read = read_proposals(subject.space, R"([{"k0":60000,"k1":2},{"k0":7,"k1":2}])", 15);
    REQUIRE(read.valid == 1);
    CHECK(subject.space.describe(std::get<tourney::config>(read.entries[0])) == "k0=60000 k1=2");
  }

  TEST_CASE("a long list of values keeps its uneven part, or else shows a sample") {
    using tourney::detail::prompting::value_list;
    CHECK(value_list{{1, 2, 4, 8, 16, 24, 32, 40, "all"}, true}.text() ==
          R"([1, 2, 4, 8 to 40 in steps of 8, "all"])");
    value_list squares{.summarised = true};
    for (int root = 0; root < 1000; ++root) squares.values.push_back(root * root);
    CHECK_MENTIONS(squares.text(), ",998001] (a sample of its 1000 values)");
  }
}
