#include "helpers/errors.hpp"
#include "helpers/temporary_folder.hpp"
#include "tourney/compile/recipe.hpp"
#include "tourney/compile/source_set.hpp"
#include "tourney/support/random.hpp"

namespace {

using namespace tourney::detail;

TEST_SUITE("compile") {
  TEST_CASE("a cache stays within its limit, keeps what is in use, and spares other files") {
    constexpr std::size_t limit = 200'000;
    testing::temporary_folder const folder;
    publish(folder / "notes.tourney", std::string(1000, 'n'));
    compile_cache cache(folder.path(), limit);
    cache.keep("in use", "kept");
    tourney::random_stream draws(1);
    for (int entry = 0; entry < 200; ++entry) {
      std::string const bytes(draws.below(10'000), static_cast<char>(draws.below(256)));
      // File times are coarse, so the order of use is set here.
      for (auto const& path : files_in(folder.path(), {""})) {
        fs::last_write_time(path, fs::last_write_time(path) - std::chrono::seconds(1));
      }
      REQUIRE(cache.find("in use") == "kept");
      cache.keep(std::to_string(entry), bytes);
      CHECK(cache.find(std::to_string(entry)) == bytes);
      std::size_t held = 0;
      for (auto const& path : files_in(folder.path(), {""})) held += fs::file_size(path);
      CHECK(held <= limit + 2000);
    }
    CHECK_FALSE(cache.find("0"));
    CHECK(fs::exists(folder / "notes.tourney"));
  }

  TEST_CASE("an entry with any byte changed is absent") {
    testing::temporary_folder const folder;
    compile_cache cache(folder.path(), mebibyte);
    cache.keep("key", "some bytes");
    auto const path = files_in(folder.path(), {""}).at(0);
    auto const whole = read_file(path);
    for (std::size_t at = 0; at < whole.size(); ++at) {
      auto damaged = whole;
      ++damaged[at];
      publish(path, damaged, durability::cached);
      CHECK_FALSE(cache.find("key"));
    }
  }

  TEST_CASE("a recipe follows its project to another folder, and notices an edit") {
    testing::temporary_folder const folder;
    std::string const root = folder.path();
    environment const moved{[&](std::string_view name) {
      return name == "TOURNEY_SOURCE_DIR" ? root.c_str() : nullptr;
    }};
    build_recipe const recipe(
        "root /old\nnvcc /cuda/nvcc\nflag -I/old\nflag -I/older\nflag -DA=b c\narch 80\narch "
        "90a\nfile " +
            sha256("built") + "  /old/a b.cuh\n",
        moved);
    CHECK(recipe.flags == std::vector<std::string>{"-I" + root, "-I/older", "-DA=b c"});
    CHECK(recipe.architecture_for(90) == "90a");
    CHECK(recipe.architecture_for(86) == "86");

    auto const paths = prerequisites_in("x.o : " + root + "/a\\ b.cuh \\\n    /other.h\n");
    REQUIRE(paths == std::vector<std::string>{root + "/a b.cuh", "/other.h"});
    publish(paths[0], "built");
    source_set(paths).require_as_built(recipe.digests);
    publish(paths[0], "edited");
    CHECK_MENTIONS(testing::error_of([&] { source_set(paths).require_as_built(recipe.digests); }),
                   "build it again");
  }
}

}  // namespace
