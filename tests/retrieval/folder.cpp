#include <doctest/doctest.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <future>
#include <sstream>
#include <string>
#include <vector>

#include "helpers/bowl.hpp"
#include "helpers/errors.hpp"
#include "helpers/public_data.hpp"
#include "helpers/temporary_folder.hpp"
#include "tourney/records/landscape_file.hpp"
#include "tourney/records/manifest.hpp"
#include "tourney/records/record_store.hpp"
#include "tourney/retrieval/reports.hpp"
#include "tourney/retrieval/upkeep.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;
using testing::error_of;

/// What a command prints.
template <class Command, class... Arguments>
std::string printed(Command const& command, Arguments const&... arguments) {
  std::ostringstream out;
  command(arguments..., out);
  return out.str();
}

/// A user with a key, some landscapes, and a place for a corpus.
struct corpus_owner {
  testing::temporary_folder home;
  fs::path key = home / "key";
  corpus_options options{.folder = home / "corpus"};

  corpus_owner() { printed(make_corpus_keys, key); }

  fs::path sweep(int rows, int centre = 1) const {
    fs::path file = home / "sweeps" / fmt::format("bowl-{}.t4.json", rows);
    write_landscape(file, testing::bowl(rows, 4, centre));
    return file;
  }
  std::string build(fs::path const& source) const {
    return printed(build_corpus, options, corpus_additions{{source}, key});
  }
  std::string verify() const { return printed(verify_corpus, options); }
  generation open() const { return open_corpus(options)->past(); }
  std::string open_error() const {
    return error_of([&] { open(); });
  }
  fs::path file(int number) const {
    return options.folder / fmt::format("generation-{}.jsonl", number);
  }
};

}  // namespace

TEST_SUITE("retrieval") {
  TEST_CASE_FIXTURE(corpus_owner, "generations are numbered, immutable and can be pinned") {
    CHECK_MENTIONS(open_error(), "tourney corpus build");
    CHECK_MENTIONS(build(sweep(64)), "Published generation 1");
    generation const first = open();
    CHECK(first.digest == sha256(read_file(file(1))));
    CHECK(first.contents.records() == 32);
    CHECK_MENTIONS(build(sweep(64)), "Nothing to add to generation 1");
    CHECK_MENTIONS(build(sweep(128).parent_path()), "generation 2");
    CHECK(open().contents.workloads.size() == 2);
    CHECK_MENTIONS(printed(list_corpus, options), "landscape bowl-128.t4.json");
    CHECK_MENTIONS(verify(), "generation 2: signed");
    options.generation = 1;
    CHECK(open().digest == first.digest);
    options.generation = 3;
    CHECK_MENTIONS(open_error(), "generation 3 is missing");
  }

  TEST_CASE_FIXTURE(corpus_owner,
                    "a changed byte in a generation or its signature is refused by name") {
    build(sweep(64));
    random_stream random(1);
    for (auto const& item : std::vector<fs::path>(fs::directory_iterator(options.folder), {})) {
      if (!item.filename().string().starts_with("generation")) continue;
      std::string const sound = read_file(item);
      for (int trial = 0; trial < 60; ++trial) {
        std::string changed = sound;
        changed[random.below(sound.size())] ^= static_cast<char>(1 << random.below(8));
        publish(item, changed, durability::cached);
        CHECK_MENTIONS(open_error(), item.string());
      }
      publish(item, sound);
    }
    CHECK(open().number == 1);
  }

  TEST_CASE_FIXTURE(corpus_owner,
                    "a damaged generation is named and kept, and earlier ones stay usable") {
    build(sweep(64));
    build(sweep(128));
    std::string const sound = read_file(file(2));
    SUBCASE("empty") { publish(file(2), ""); }
    SUBCASE("invalid UTF-8") { publish(file(2), "\xff" + sound.substr(1)); }
    SUBCASE("trailing junk") {
      publish(file(2), sound + "junk");
      CHECK_MENTIONS(open_error(), "truncate -s " + std::to_string(sound.size()));
    }
    SUBCASE("deleted") { fs::remove(file(2)); }
    SUBCASE("an older one in its place") {
      for (auto const& item : std::vector<fs::path>(fs::directory_iterator(options.folder), {})) {
        if (std::string name = item.filename(); name.starts_with("generation-1")) {
          publish(options.folder / name.replace(11, 1, "2"), read_file(item));
        }
      }
    }
    CHECK_MENTIONS(open_error(), file(2).string());
    CHECK_MENTIONS(error_of([&] { verify(); }), file(2).string());
    CHECK_MENTIONS(error_of([&] { build(sweep(256)); }), file(2).string());
    CHECK_MENTIONS(error_of([&] { printed(sign_corpus, options, key); }), file(2).string());
    options.generation = 1;
    CHECK_MENTIONS(build(sweep(256)), "Published generation 3");
  }

  TEST_CASE_FIXTURE(corpus_owner,
                    "a damaged or missing corpus.json is named, and never written over") {
    build(sweep(64));
    fs::path const head = options.folder / "corpus.json";
    SUBCASE("empty") { publish(head, ""); }
    SUBCASE("junk") { publish(head, read_file(head) + "\xff"); }
    SUBCASE("missing") { fs::remove(head); }
    CHECK_MENTIONS(open_error(), head.string());
    CHECK_MENTIONS(error_of([&] { build(sweep(128)); }), head.string());
  }

  TEST_CASE_FIXTURE(corpus_owner, "another key is refused until its owner signs") {
    build(sweep(64));
    std::string const digest = open().digest;
    key = home / "other";
    std::string const made = printed(make_corpus_keys, key);
    CHECK(printed(make_corpus_keys, key) == made);
    CHECK_MENTIONS(error_of([&] { build(sweep(128)); }), "tourney corpus sign");
    options.public_key = home / "other.pub";
    CHECK_MENTIONS(open_error(), "generation-1.jsonl is not signed by the key");
    options.public_key = key;
    CHECK_MENTIONS(open_error(), "is not a public Ed25519 key");

    options.public_key = home / "key.pub";
    printed(sign_corpus, options, key);
    CHECK(open().digest == digest);
    build(sweep(128));
    CHECK_MENTIONS(open_error(), "generation-2.jsonl is not signed by the key");
    options.public_key = home / "other.pub";
    CHECK(open().number == 2);
  }

  TEST_CASE_FIXTURE(corpus_owner, "a key that has changed since it was last seen is refused") {
    build(sweep(64));
    corpus_owner const stranger;
    stranger.build(sweep(128));
    fs::create_directory_symlink(options.folder, home / "alias");
    fs::remove_all(options.folder);
    SUBCASE("other files") {
      fs::copy(stranger.options.folder, options.folder);
      CHECK_MENTIONS(error_of([&] { open_corpus({.folder = home / "alias"}); }), "has changed");
    }
    SUBCASE("a link") { fs::create_directory_symlink(stranger.options.folder, options.folder); }
    options.folder /= ".";
    CHECK_MENTIONS(open_error(), "has changed, from ");
    CHECK_MENTIONS(error_of([&] { verify(); }), "has changed");
    CHECK_MENTIONS(error_of([&] { printed(list_corpus, options); }), "has changed");
    CHECK_MENTIONS(error_of([&] { build(sweep(256)); }), "has changed");
    CHECK_MENTIONS(error_of([&] { printed(sign_corpus, options, key); }), "has changed");
    options.public_key = home / "key.pub";
    CHECK_MENTIONS(open_error(), "is not signed by the key");
    options.public_key = stranger.home / "key.pub";
    verify();
    options.public_key.clear();
    CHECK(open().contents.workloads.at(0).id == "bowl-128");

    fs::remove_all(home / "corpus");
    build(sweep(64));
    CHECK(open().contents.workloads.at(0).id == "bowl-64");
  }

  TEST_CASE_FIXTURE(corpus_owner, "a reader trusts a key at first sight, and holds to it") {
    fs::copy(TOURNEY_SOURCE_DIR "/tests/samples/corpus", options.folder);
    CHECK(open().number == 1);
    fs::remove_all(options.folder);
    fs::copy(TOURNEY_SOURCE_DIR "/studies/recorded/corpus", options.folder);
    std::string const message = open_error();
    CHECK_MENTIONS(message, "by deleting ");
    CHECK(fs::remove(message.substr(message.find("by deleting ") + 12)));
    CHECK(open().number == 1);
  }

  TEST_CASE_FIXTURE(corpus_owner,
                    "the first use makes a key that only its owner reads, outside the corpus") {
    char const* const former = std::getenv("XDG_CONFIG_HOME");
    std::string const restored = former == nullptr ? "" : former;
    key.clear();
    ::setenv("XDG_CONFIG_HOME", options.folder.c_str(), 1);
    CHECK_MENTIONS(error_of([&] { build(sweep(64)); }), "keep it outside");
    ::setenv("XDG_CONFIG_HOME", home.path().c_str(), 1);
    CHECK_MENTIONS(build(sweep(64)), "generation 1");
    CHECK_MENTIONS(build(sweep(128)), "generation 2");
    ::setenv("XDG_CONFIG_HOME", restored.c_str(), 1);

    CHECK(fs::status(home / "tourney/signing-key").permissions() ==
          (fs::perms::owner_read | fs::perms::owner_write));
    CHECK_MENTIONS(error_of([&] { printed(make_corpus_keys, options.folder / "keys/new"); }),
                   "keep it outside");
    for (auto const& item : fs::directory_iterator(options.folder)) {
      CHECK(read_file(item).find("PRIVATE") == std::string::npos);
    }
  }

  TEST_CASE_FIXTURE(
      corpus_owner,
      "of racing writers one is refused, none is lost, and a reader sees whole generations") {
    build(sweep(1));
    {
      auto const lock = lock_folder(options.folder);
      CHECK_MENTIONS(error_of([&] { build(sweep(2)); }), "another process is writing");
    }
    auto const write_from = [&](int first) {
      for (int rows = first; rows < first + 4; ++rows) {
        fs::path const source = sweep(rows);
        while (error_of([&] { build(source); }).starts_with("another process")) {
          std::this_thread::yield();
        }
      }
    };
    std::array writers{std::async(std::launch::async, write_from, 10),
                       std::async(std::launch::async, write_from, 20)};
    for (auto& writer : writers) {
      while (writer.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
        generation const seen = open();
        REQUIRE(seen.contents.records() == 32 * static_cast<std::size_t>(seen.number));
      }
    }
    CHECK(open().contents.workloads.size() == 9);
  }

  TEST_CASE_FIXTURE(corpus_owner, "an unreadable source is named, and nothing is published") {
    publish(sweep(64).parent_path() / "torn.json", "{\"results\": [");
    CHECK_MENTIONS(error_of([&] { build(home / "sweeps"); }), "torn.json");
    CHECK_MENTIONS(error_of([&] { build(home / "absent"); }), "absent");
    CHECK_MENTIONS(error_of([&] { build(home.path()); }), "holds no landscape");
    CHECK_MENTIONS(open_error(), "there is no corpus");
  }

  TEST_CASE_FIXTURE(corpus_owner, "a campaign folder's results keep their GPU and origin") {
    fs::path const campaign = home / "monday";
    workload subject = testing::bowl(64).workload;
    subject.gpu = "NVIDIA H200";
    write_manifest(campaign, {"", "live", {"random"}, 1, 0, {}, {subject}, {}});
    CHECK_MENTIONS(error_of([&] { build(campaign); }), "no correct result");
    run_record record{};
    record.workload = subject.id;
    record.arm = "random";
    record.repetition = 1;
    record.attempts = {{"", R"({"a":2,"b":4,"c":8})", outcome::measured, 3.5, 0, "", {}}};
    record_store(campaign).save(record, run_phase::finished);
    build(campaign / "");
    CHECK_MENTIONS(printed(list_corpus, options), "live campaign monday");
    workload const asking = testing::bowl(128).workload;
    neighbour const found = open_corpus(options)->lookup(asking, 3).neighbours.at(0);
    CHECK(found.gpu == "NVIDIA H200");
    CHECK(asking.space.describe(found.hints.at(0).id) == "a=2 b=4 c=8");
  }

  TEST_CASE_FIXTURE(corpus_owner, "query and assess explain what is retrieved") {
    sweep(64, 1);
    build(sweep(128, 2).parent_path());
    auto const query = [&](corpus_question const& question) {
      return printed(explain_lookup, *open_corpus(options), question);
    };
    CHECK_MENTIONS(query({"bowl-64"}), "tier 1");
    CHECK_MENTIONS(query({"bowl-64"}), "workload under test:\n  bowl-64");
    CHECK_MENTIONS(query({sweep(256)}), "shape distance 1.00\n     10.00 us  a=4 b=4 c=4\n");
    CHECK_MENTIONS(query({"bowl-64", {32}}), "shape distance 1.00\n     10.00 us  a=2 b=2 c=2\n");
    CHECK_MENTIONS(query({"bowl-64", {}, "A100"}), "GPU family is not Ampere");
    CHECK_MENTIONS(error_of([&] { query({"bowl-64", {1, 2}}); }), "[rows]");
    CHECK_MENTIONS(error_of([&] { query({"bowl-1"}); }), "--shape");

    // The other bowl's centre is 3 µs off the optimum of 10; the default is 3 or 12 µs off.
    auto const table =
        printed(assess_corpus, *open_corpus(options), std::vector{sweep(64, 1), sweep(128, 2)});
    CHECK_MENTIONS(table, "bowl-128  1.300  1.200  1.300");
    CHECK_MENTIONS(table, "1.691\n");
    options.in_study = false;
    CHECK_MENTIONS(query({"bowl-64"}), "tier 0");
  }

  PUBLIC_DATA_CASE("corpus: another tuner's landscape makes one", "landscapes") {
    corpus_owner owner;
    auto& options = owner.options;
    fs::path const source = TOURNEY_SHARED_DIR "/landscapes/coulomb_rtx2080ti.t4.json.gz";
    owner.build(source);
    landscape const recorded = read_landscape(source);
    CHECK(open_corpus(options)->lookup(recorded.workload, 3).tier == 2);
    options.in_study = false;
    CHECK(open_corpus(options)->exact_hit(recorded.workload).value().id == recorded.optimum());
  }

  TEST_CASE_FIXTURE(corpus_owner, "every recorded workload has relatives, and never sees itself") {
    fs::path const recorded = TOURNEY_SOURCE_DIR "/studies/recorded";
    auto const shipped = open_corpus({.folder = recorded / "corpus"});
    fs::copy(recorded / "corpus", options.folder);
    printed(sign_corpus, options, key);
    CHECK_MENTIONS(build(recorded / "landscapes"), "Published");
    auto const holding_them = open_corpus(options);
    for (auto const& file : landscape_files(recorded / "landscapes")) {
      workload const subject = read_landscape(file).workload;
      INFO(subject.id);
      retrieval const found = shipped->lookup(subject, 3);
      CHECK(found.tier == 1);
      CHECK(found.neighbours.size() == 3);
      for (auto const& near : found.neighbours) CHECK(near.id.starts_with(subject.family + '-'));
      for (auto const& near : holding_them->lookup(subject, 1000).neighbours) {
        CHECK(near.id != subject.id);
      }
    }
  }

  TEST_CASE("the stored sample opens, and its vectors still match the built-in embedder") {
    auto const past = open_corpus({.folder = TOURNEY_SOURCE_DIR "/tests/samples/corpus"});
    workload subject = testing::bowl(4096).workload;
    subject.source += ' ';  // So that it is embedded afresh.
    CHECK(past->lookup(subject, 3).neighbours.at(0).similarity == doctest::Approx(1).epsilon(1e-3));
  }
}
