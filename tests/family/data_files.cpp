#include "tourney/family/data_files.hpp"

#include <bit>

#include "helpers/errors.hpp"
#include "helpers/temporary_folder.hpp"
#include "tourney/family/describe.hpp"
#include "tourney/support/files.hpp"

struct fed;

template <>
struct tourney::family<fed> {
  static constexpr tourney::about about{.id = "fed-{size}"};
  static constexpr tourney::tolerance tolerance{};
  struct shape {
    int size;
  };
  struct variant {
    int width = 1;
  };
  using options = no_options;
  static constexpr tourney::space space{knob<&variant::width, 1, 2>{""}};

  static inline std::string path;
  static std::vector<std::string> data_files(shape /*size*/) { return {path}; }
};

namespace {

using namespace tourney::detail;
using testing::error_of;

template <class T>
std::string npy_of(std::string const& type, std::string const& shape, std::vector<T> const& values,
                   std::string const& by_columns = "False") {
  std::string const header =
      "{'descr': '" + type + "', 'fortran_order': " + by_columns + ", 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(reinterpret_cast<char const*>(values.data()), values.size() * sizeof(T));
}

template <class T>
std::vector<T> values_in(std::string const& file, std::vector<long long> const& extents) {
  std::string const bytes = parse_npy(file, "x.npy").exactly_as<T>("x", extents);
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

TEST_SUITE("family") {
  TEST_CASE("a .npy file of another type or order is converted where that loses nothing") {
    CHECK(values_in<int>(npy_of<long>("<i8", "(2, 3)", {1, 4, 2, 5, 3, -6}, "True"), {2, 3}) ==
          std::vector{1, 2, 3, 4, 5, -6});
    CHECK(values_in<float>(npy_of<short>(">i2", "(2,)", {0x0100, 0x0001}), {1, 2}) ==
          std::vector{1.0F, 256.0F});
    CHECK(values_in<float>(npy_of<double>("<f8", "()", {0.5}), {1}) == std::vector{0.5F});
    CHECK(values_in<double>(npy_of<unsigned short>("<f2", "(3,)", {0x3c00, 0x0001, 0xfc00}), {3}) ==
          std::vector{1.0, 0x1p-24, -HUGE_VAL});
  }

  TEST_CASE("any other is refused by name") {
    auto const as_ints = [](std::string const& file) {
      return error_of([&] { values_in<int>(file, {2, 3}); });
    };
    std::vector const six{1, 2, 3, 4, 5, 6};
    CHECK_MENTIONS(as_ints(npy_of("<i4", "(3, 2)", six)),
                   "x.npy holds 3 x 2 values, and x has 2 x 3");
    CHECK_MENTIONS(as_ints(npy_of<float>("<f4", "(6,)", {1, 2, 2.5, 4, 5, 6})),
                   "value number 2, 2.5");
    CHECK_MENTIONS(as_ints(npy_of<float>("<f4", "(6,)", {NAN, 2, 3, 4, 5, 6})), "value number 0");
    CHECK_MENTIONS(as_ints(npy_of<unsigned>("<u4", "(6,)", {1U << 31, 2, 3, 4, 5, 6})),
                   "x.npy holds uint32");
    CHECK_MENTIONS(as_ints(npy_of("<i4", "(7,)", six)), "x.npy is damaged");
    CHECK_MENTIONS(as_ints(npy_of("<i4", "(-6,)", six)), "x.npy is damaged");
    CHECK_MENTIONS(as_ints(npy_of("|O", "(6,)", six)), "x.npy holds neither");
    CHECK_MENTIONS(as_ints(npy_of("<i4", "(6,)", six).substr(0, 30)), "x.npy is cut short");
    CHECK_MENTIONS(as_ints("1,2,3\n4,5,6\n"), "x.npy is not a .npy file");
  }

  TEST_CASE("any change to a data file changes the checks of its workload, which are a control") {
    testing::temporary_folder const folder;
    tourney::family<fed>::path = folder / "x.bin";
    CHECK_MENTIONS(error_of([] { describe_workload<fed>("fed-4"); }), "x.bin");
    auto const checks_with = [&](std::string const& bytes) {
      publish(folder / "x.bin", bytes, durability::cached);
      return describe_workload<fed>("fed-4").checks;
    };
    std::string const first = checks_with("0123456789");
    CHECK(checks_with("0123456789") == first);
    for (std::string const& other :
         {std::string("1123456789"), std::string("0123456788"), std::string("0123456789\0", 11)})
      CHECK(checks_with(other) != first);
  }

  TEST_CASE("every fp16 value survives the host's conversions") {
    int changed = 0;
    for (unsigned bits = 0; bits <= 0xffff; ++bits) {
      auto const given =
          static_cast<float>(std::bit_cast<host_half>(static_cast<std::uint16_t>(bits)));
      changed +=
          std::isnan(given) || std::bit_cast<std::uint16_t>(host_half(given)) == bits ? 0 : 1;
    }
    CHECK(changed == 0);
    CHECK(static_cast<float>(host_half(2049)) == 2048);
    CHECK_FALSE(narrowed<host_half>(65520));
  }
}

}  // namespace
