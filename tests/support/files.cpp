#include "tourney/support/files.hpp"

#include <set>

#include "helpers/errors.hpp"
#include "helpers/temporary_folder.hpp"
#include "tourney/support/digest.hpp"
#include "tourney/support/json.hpp"
#include "tourney/support/output_guard.hpp"
#include "tourney/support/random.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;
using testing::error_of;

std::string random_bytes(random_stream& draws, std::size_t most) {
  std::string bytes(draws.below(most), '\0');
  for (char& byte : bytes) byte = static_cast<char>(draws.below(256));
  return bytes;
}

TEST_SUITE("support") {
  TEST_CASE("published bytes read back, packed or not") {
    testing::temporary_folder const folder;
    random_stream draws(5);
    for (int trial = 0; trial < 20; ++trial) {
      std::string const bytes = "x" + random_bytes(draws, 100'000);
      for (char const* name : {"new/plain", "new/packed.gz"}) {
        publish(folder / name, bytes, durability::cached);
        CHECK(read_file(folder / name) == bytes);
      }
    }
    CHECK(std::distance(fs::directory_iterator(folder / "new"), {}) == 2);
  }

  TEST_CASE("a file that is missing, cut short or too large is refused by name") {
    testing::temporary_folder const folder;
    fs::path const file = folder / "big.gz";
    CHECK_MENTIONS(error_of([&] { read_file(file); }), "big.gz: No such file");
    CHECK_MENTIONS(error_of([&] { read_file(folder.path()); }), "Is a directory");
    publish(file, std::string(3 * mebibyte, 'x'));
    CHECK_MENTIONS(error_of([&] { read_file(file, 2 * mebibyte); }), "limit of 2 MiB");
    CHECK_MENTIONS(error_of([&] { publish(file / "below", ""); }), "cannot make the folder");
    fs::resize_file(file, fs::file_size(file) / 2);
    CHECK_MENTIONS(error_of([&] { read_file(file); }), "big.gz is cut short");
  }

  TEST_CASE("JSON that would cost far more than its text is refused") {
    auto const refusal = [](std::string text, char const* piece, std::size_t count) {
      while (count-- > 0) text += piece;
      return error_of([&] { parse_json(text, "a.json"); });
    };
    CHECK_MENTIONS(refusal("", "[", max_json_depth + 1), "a.json nests deeper");
    CHECK_MENTIONS(refusal("[", "0,", max_json_values), "more values than the limit");
    CHECK_MENTIONS(refusal("{", R"("a":0,)", max_json_keys + 1), "more keys than the limit");
    CHECK_MENTIONS(refusal("\"", "[", max_json_depth + 1), "not valid JSON");
  }

  TEST_CASE("any name becomes one path component of its own") {
    random_stream draws(6);
    std::set<std::string> names{
        "", ".", "..", "../x", "%", "%2E", std::string(999, '/'), std::string(998, '/')};
    while (names.size() < 500) names.insert(random_bytes(draws, 4));
    std::set<std::string> files;
    for (auto const& name : names) {
      std::string const file = file_name_for(name);
      CHECK(file.find_first_of(std::string("/.\0", 3)) == std::string::npos);
      CHECK(file.size() < 200);
      files.insert(file);
    }
    CHECK(files.size() == names.size());
  }

  TEST_CASE("a journal drops a torn line, and has one writer") {
    testing::temporary_folder const folder;
    publish(folder / "log", "one\ntwo\nthr");
    journal log(folder / "log");
    CHECK(log.lines() == std::vector<std::string>{"one", "two"});
    log.append("three");
    CHECK(read_file(folder / "log") == "one\ntwo\nthree\n");
    CHECK_MENTIONS(error_of([&] { return journal(folder / "log"); }), "another process");
  }

  TEST_CASE("an output may be absent, empty or of its own kind") {
    testing::temporary_folder const folder;
    auto const verdict = [](fs::path const& path) {
      return error_of([&] {
        require_own_output(path, "a poem", [](std::string_view bytes) { return bytes == "rose"; });
      });
    };
    CHECK(verdict(folder / "new/absent") == "no error");
    for (char const* name : {"plain", "packed.gz"}) {
      for (char const* bytes : {"", "\n", "rose"}) {
        publish(folder / name, bytes, durability::cached);
        CHECK(verdict(folder / name) == "no error");
      }
      publish(folder / name, "prose", durability::cached);
      CHECK_MENTIONS(verdict(folder / name), name + std::string(" exists and is not a poem"));
    }
    fs::create_symlink(folder / "plain", folder / "link");
    CHECK_MENTIONS(verdict(folder / "link"), "is not a poem");
    CHECK_MENTIONS(verdict(folder.path()), "is not a poem");
  }

  TEST_CASE("SHA-256 gives the standard's own example") {
    CHECK(sha256("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  }
}

}  // namespace
