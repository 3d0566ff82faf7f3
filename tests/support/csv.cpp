#include "tourney/support/csv.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "helpers/errors.hpp"
#include "tourney/support/random.hpp"

namespace {

using namespace tourney::detail;
using named_numbers = std::vector<std::pair<std::string, std::optional<double>>>;

named_numbers entries_of(std::string const& text) {
  csv_table const table(text, "t.csv", {"shape_id", "ms"});
  named_numbers found;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    found.emplace_back(table.text(row, *table.column("shape_id")),
                       table.number(row, *table.column("ms")));
  }
  return found;
}

std::string csv_refusal(std::string const& text) {
  return testing::error_of([&] { entries_of(text); });
}

}  // namespace

TEST_SUITE("support") {
  TEST_CASE("a table reads the same however it was saved") {
    named_numbers const expected{{"a", 0.5}, {"b", 1234}, {"c", std::nullopt}};
    for (char const* text : {
             "shape_id,ms\na,0.5\nb,1234\nc,\n",
             "\ufeffshape_id,ms\r\na,0.5\r\nb,1234\r\nc,NaN",
             "shape_id,ms\ra,5e-1\rb,+1234.0\rc,n/a\r",
             "sep=;\nShape ID;MS\na;0,5\nb;1.234\nc;\n",
             "shape_id\tms\na\t0,5\nb\t1\u00a0234\nc\t-\n",
             "\"Tom's 5\" study, part 2\n\n\"shape-id\", \"ms\"\n a , \"0,5\"\nb,1234\nc,\n",
             "shape_id,ms\na,0.5\nb,\"1,234\"\nc,inf\n",
             "note,ms,,shape_id\n\"x\ny\",0.5,,a\n,,,\n\n# more\n,1234,,b,,\n,,,c\n",
             "shape_id,ms\na,0.5\n#a,900\n # b,\"open,1,2\n//c,3\nb,1234\n\"# x\",\nc,\n#d,1",
             "# old,ms,shape_id\n#,shape_id,ms\n1,a,0.5\n#2,a,9\n#N/A,b,1234\n4,c,\n",
             "shape_id,ms\na,0.5\n\ufeffshape_id,ms\nc\nb,1234\n",
         }) {
      INFO(text);
      auto found = entries_of(text);
      std::sort(found.begin(), found.end());
      CHECK(found == expected);
    }
  }

  TEST_CASE("an ambiguous or broken table is refused, with the line and the cause") {
    CHECK_MENTIONS(csv_refusal("shape_id;ms\na;7\nb;1,234\n"),
                   "line 3: ms is \"1,234\", whose mark");
    CHECK_MENTIONS(csv_refusal("shape_id,ms\n\"a\nb\",1\nc,0,5\n"),
                   "line 4: the header has 2 cells");
    CHECK_MENTIONS(csv_refusal("shape_id,ms,more\na,0.25,x\nb,0.2"), "line 3: the header has 3");
    CHECK_MENTIONS(csv_refusal("shape_id,ms\na,1\n\"b,2\nc,3\n"),
                   "line 3: a quote is never closed");
    CHECK_MENTIONS(csv_refusal("shape_id,ms\na,3 µs\n"), "line 2: ms is \"3 µs\", which is not a");
    CHECK_MENTIONS(csv_refusal("shape_id,ms\na,1.2.3\n"), "not a number");
    CHECK_MENTIONS(csv_refusal("shape_id,ms,MS\na,1,2\n"), "an earlier column of that name");
    CHECK_MENTIONS(csv_refusal("title\nshape_id;us\na;1\n"), "t.csv has no column ms;");
    CHECK_MENTIONS(csv_refusal(""), "has no column shape_id, ms");
    CHECK_MENTIONS(csv_refusal(std::string("s\0h\0", 4)), "save it as \"CSV UTF-8\"");
  }

  TEST_CASE("a table is UTF-8, and quotes or an apostrophe keep a name from being a comment") {
    CHECK(entries_of("shape_id,ms\ngröße,1\n\"#a\",2\n'#b,3\n") ==
          named_numbers{{"größe", 1}, {"#a", 2}, {"#b", 3}});
    for (char const* name : {"caf\xE9", "\xC0\xAF", "\xED\xA0\x80", "\xE2\x82"}) {
      CHECK_MENTIONS(csv_refusal("shape_id,ms\né,1\n" + std::string(name) + ",1\n"),
                     "line 3: it is not UTF-8");
    }
    CHECK_MENTIONS(csv_refusal("shape_id,ms\n#a,1\n#b,1\nc,x\n"), "line 4: ms");
  }

  TEST_CASE("a table past a limit is refused") {
    std::string text = "shape_id,ms\n";
    CHECK_MENTIONS(csv_refusal(text + std::string(20'000, ',')), "limit of 16384 cells");
    for (std::size_t row = 0; row <= max_csv_rows; ++row) text += "a,\n";
    CHECK_MENTIONS(csv_refusal(text), "limit of 200000 rows");
  }

  TEST_CASE("text is never written as a formula, and all that is written reads back") {
    auto const columns = [](csv_writer& cell, auto const& row) {
      cell("shape_id", row.first);
      cell("ms", row.second);
    };
    CHECK(to_csv(named_numbers{{"=1+1", -2}, {"@a,\"b\"", std::nan("")}}, columns) ==
          "shape_id,ms\n'=1+1,-2\n\"'@a,\"\"b\"\"\",\n");

    tourney::random_stream random(5);
    std::string_view const letters = "a=+-@'\",;#/|\n";
    named_numbers written(2000);
    for (auto& [name, value] : written) {
      name.resize(random.below(6));
      for (char& letter : name) letter = letters[random.below(letters.size())];
      value = static_cast<double>(random.below(2'000'000)) / 1000 - 1000;
      value = std::round(*value * 1000) / 1000;
    }
    CHECK(entries_of(to_csv(written, columns)) == written);
  }
}
