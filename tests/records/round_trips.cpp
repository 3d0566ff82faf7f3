#include <doctest/doctest.h>

#include "helpers/temporary_folder.hpp"
#include "tourney/records/manifest.hpp"
#include "tourney/records/record_store.hpp"
#include "tourney/support/random.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

std::string awkward_text(random_stream& random) {
  constexpr std::array pieces{"a", "\"", "\\", "/", "..", "\n", "é", " ", "{", "%", "\x01"};
  std::string text;
  for (auto length = random.below(6); length > 0; --length) {
    text += pieces[random.below(pieces.size())];
  }
  return text;
}

run_record random_record(random_stream& random) {
  auto const figure = [&] {
    return random.below(3) == 0 ? std::nullopt : std::optional(1 / random.uniform());
  };
  run_record record{};
  for (auto* const text : {&record.workload, &record.arm, &record.message, &record.notes.model}) {
    *text = awkward_text(random);
  }
  record.repetition = 1 + static_cast<int>(random.below(9));
  record.seed = random.bits();
  record.selected_us = figure();
  record.readiness_seconds = figure();
  for (auto count = random.below(5); count > 0; --count) {
    auto const status = static_cast<outcome>(random.below(outcome_names.size()));
    record.attempts.push_back({awkward_text(random),
                               to_text({{"knob", awkward_text(random)}}),
                               status,
                               1 / random.uniform(),
                               random.uniform(),
                               awkward_text(random),
                               {double(random.below(2)) * random.uniform()}});
  }
  return record;
}

TEST_SUITE("records") {
  TEST_CASE("any run record reads back, from a file inside its campaign's folder") {
    testing::temporary_folder const folder;
    record_store const store(folder.path(), durability::cached);
    random_stream random(11);
    for (int trial = 0; trial < 200; ++trial) {
      run_record const record = random_record(random);
      run_key const key{record.workload, record.arm, record.repetition};
      store.save(record, run_phase::finished);
      run_record const read = store.load(key, run_phase::finished).value();
      CHECK(encode(read) == encode(record));
      CHECK(read.seed == record.seed);
      CHECK(read.selected_us == record.selected_us);
      CHECK(fs::canonical(store.path(key, run_phase::finished)).parent_path().parent_path() ==
            fs::canonical(folder / "runs"));
    }
  }

  TEST_CASE("a value of the wrong kind is refused with its field's name") {
    random_stream random(13);
    json const sound = encode(random_record(random));
    for (auto const& [field, value, cause] :
         {std::tuple{"repetition", json(1.5), "1.5 is not a whole"},
          {"repetition", json(1LL << 31), "2147483648 is out"},
          {"seed", json(-1), "-1 is out"},
          {"arm", json(3), "type must be string"}}) {
      json damaged = sound;
      damaged[field] = value;
      CHECK_THROWS_WITH(decoding("x", [&] { return decode<run_record>(damaged); }),
                        doctest::Contains((std::string(field) + ": " + cause).c_str()));
    }
  }

  TEST_CASE("any manifest reads back") {
    testing::temporary_folder const folder;
    random_stream random(12);
    for (int trial = 0; trial < 20; ++trial) {
      manifest plan{"", "live", {awkward_text(random)}, trial + 1, 0, {}, {{}}, {}};
      plan.workloads[0].source = awkward_text(random);
      for (int at = 0; at < trial; ++at) plan.controls[awkward_text(random)] = awkward_text(random);
      write_manifest(folder.path(), plan);
      manifest const read = read_manifest(folder.path());
      CHECK(read.controls == plan.controls);
      CHECK(read.arms == plan.arms);
      CHECK(read.workloads.at(0).source == plan.workloads[0].source);
      CHECK(read.planned_runs() == plan.planned_runs());
    }
  }
}

}  // namespace
