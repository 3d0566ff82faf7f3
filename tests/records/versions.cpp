#include "helpers/errors.hpp"
#include "tourney/records/file_format.hpp"

namespace {

using namespace tourney::detail;

struct parcel {
  BOOST_HANA_DEFINE_STRUCT(parcel, (int, grams), (std::optional<double>, price),
                           (sparse_text, note));
};

/// Version 2 has kilograms as "weight", and version 3 as "kilograms".
constexpr file_format parcel_format{"parcel", 2, 4, [](json& object, int from) {
                                      if (from == 2) object["kilograms"] = object.at("weight");
                                      if (from == 3)
                                        object["grams"] = 1000 * object.at("kilograms").get<int>();
                                    }};

parcel read_parcel(std::string const& fields) {
  return parcel_format.read<parcel>(json::parse(R"({"format": "parcel", )" + fields + "}"), "it");
}

TEST_SUITE("records") {
  TEST_CASE("a format reads each version of its range, and writes the newest") {
    CHECK(read_parcel(R"("version": 2, "weight": 2)").grams == 2000);
    CHECK(read_parcel(R"("version": 3, "kilograms": 3)").grams == 3000);
    CHECK(to_text(parcel_format.write(read_parcel(R"("version": 4, "grams": 4)"))) ==
          R"({"format":"parcel","version":4,"grams":4,"price":null})");
    CHECK_THROWS_AS(read_parcel(R"("version": 1)"), other_version);
    CHECK_MENTIONS(testing::error_of([] { read_parcel(R"("version": 5)"); }), "versions 2 to 4");
  }

  TEST_CASE("a field that is missing, of another type or out of range is damage") {
    for (std::string const grams : {R"("x": 1)", R"("grams": "1")", R"("grams": 1e10)"}) {
      CHECK_MENTIONS(testing::error_of([&] { read_parcel(R"("version": 4, )" + grams); }),
                     "it is damaged");
    }
  }
}

}  // namespace
