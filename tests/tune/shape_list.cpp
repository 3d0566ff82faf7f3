#include "tourney/tune/shape_list.hpp"

#include <doctest/doctest.h>

#include "helpers/errors.hpp"
#include "helpers/temporary_folder.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

/// The ids, joined by spaces, of a family with a 64-bit size, a boolean and an enum.
std::string listed_shapes(std::string const& rows) {
  constexpr field_ranges ranges{{{1, std::numeric_limits<long long>::max()}, {0, 1}, {0, 255}}};
  any_family const kind{.name = "scan",
                        .tag_name = {},
                        .about = {},
                        .tolerance = {},
                        .pattern = id_pattern("scan-n{size}c{causal}[l{layout}]", ranges),
                        .default_extents = {},
                        .has_enum_in_shape = true,
                        .default_levels = {},
                        .field_offsets = {},
                        .describe = {},
                        .source = {}};
  testing::temporary_folder const folder;
  publish(folder / "shapes.csv", "size,causal,layout\n" + rows, durability::cached);
  return fmt::format("{}", fmt::join(read_shape_list(folder / "shapes.csv", kind), " "));
}

TEST_SUITE("tune") {
  TEST_CASE("a list of shapes holds what their fields can") {
    CHECK(listed_shapes("9007199254740993,TRUE,2\n5e9,0,0\n#7,1,1\n8.0,no,\n") ==
          "scan-n9007199254740993c1l2 scan-n5000000000c0 scan-n8c0");
    auto const complaint = [](char const* rows) {
      return testing::error_of([&] { listed_shapes(rows); });
    };
    for (char const* rows : {"0,1,1", "2.5,1,1", "9.007199254740993e15,1,1", ",1,1"}) {
      CHECK_MENTIONS(complaint(rows), "from 1 to 9223372036854775807");
    }
    CHECK_MENTIONS(complaint("8,1,256"),
                   "line 2: layout is \"256\", and it must be a whole number");
    CHECK_MENTIONS(complaint("8,2,1"), "neither True nor False");
    CHECK_MENTIONS(complaint("8,,1"), "True or False");
  }
}

}  // namespace
