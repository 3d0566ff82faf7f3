#include "helpers/scripted_program.hpp"
#include "helpers/toy_replies.hpp"

namespace {

using namespace tourney::detail;
using namespace testing;

constexpr char const* best_config = R"({"tile":8,"padded":true,"unroll":3,"fault":"none"})";

struct toy_store {
  [[nodiscard]] words tune(words const& more) const {
    return with(study({"tune", "--store", folder / "store"}), more);
  }
  [[nodiscard]] words export_header(words const& more = {}) const {
    return with(study({"export", "--store", folder / "store", "--out", header}), more);
  }

  temporary_folder folder;
  fs::path header = folder / "tuned.cuh";
  fs::path stored = folder / "store/Scripted_GPU/time/toy-300.json";
};

TEST_SUITE("tune") {
  TEST_CASE_FIXTURE(toy_store, "tune gives the winner, its gain, and why candidates failed") {
    auto const printed =
        succeed(tune({"toy-64f2", "--attempts", "99", "--candidate-seconds", "1"}));
    CHECK_MENTIONS(printed, "toy-64f2: 10.00 us, 1.20x better than the default's 12.00");
    CHECK_MENTIONS(printed, best_config);
    CHECK_MENTIONS(printed, "1 wrong (y[3] is 0, not 1)");
  }

  TEST_CASE_FIXTURE(toy_store, "tune starts from those of a family's guesses that are valid") {
    CHECK_MENTIONS(succeed(tune({"toy-777", "--attempts", "2"})), best_config);
    CHECK_MENTIONS(refusal(tune({"toy-778"})), "its knob lacks: tile");
  }

  TEST_CASE_FIXTURE(toy_store, "only an unchanged rerun is answered from the store") {
    auto const is_stored = [](words const& line) {
      return succeed(line).find("stored") != std::string::npos;
    };
    CHECK_FALSE(is_stored(tune({"toy-300"})));
    CHECK(is_stored(tune({"toy-300"})));
    CHECK_FALSE(is_stored(tune({"toy-301"})));
    CHECK_FALSE(is_stored(tune({"toy-300", "--again"})));
    CHECK_FALSE(is_stored(with({"env", "SCRIPTED_GPU=Other"}, tune({"toy-300"}))));
    CHECK(is_stored(tune({"toy-300"})));
    CHECK_FALSE(is_stored(tune({"toy-300", "--attempts", "30"})));
  }

  TEST_CASE_FIXTURE(toy_store,
                    "after an edit of the code, a result is neither reused nor trusted") {
    auto const edited = [](words line) {
      line[0] = program("scripted_study_edited");
      return line;
    };
    CHECK_MENTIONS(succeed(tune({"toy-300", "toy-4"})), best_config);
    succeed(edited(export_header({"--workloads", "toy-4"})));  // The edit spares that winner.
    CHECK_MENTIONS(refusal(edited(export_header())), "its winner is now wrong");
    CHECK_MENTIONS(refusal(with({"env", "SCRIPTED_GPU=none"},
                                edited(export_header({"--workloads", "toy-4"})))),
                   "must be checked again");
    CHECK(succeed(edited(tune({"toy-300"}))).find(best_config) == std::string::npos);
    succeed(edited(export_header()));
  }

  TEST_CASE_FIXTURE(toy_store, "a result of another source or check is not exported") {
    succeed(tune({"toy-300"}));
    std::string text = read_file(stored);
    std::string const control = R"("kernel source of toy-300": ")";
    publish(stored, text.insert(text.find(control) + control.size(), "old"));
    CHECK_MENTIONS(refusal(export_header()), "kernel source of toy-300: was old");
  }

  TEST_CASE_FIXTURE(toy_store, "tune takes an LLM arm, and stores its ledger") {
    succeed(study({"prompts", "--workloads", "toy-300", "--arms", "llm", "--gpu", "Scripted GPU",
                   "--out", folder / "prompts.jsonl"}));
    write_replies(folder / "prompts.jsonl", folder / "replies.jsonl");
    CHECK_MENTIONS(refusal(tune({"toy-300", "--arm", "llm"})), "--replies");
    words const asked = tune({"toy-300", "--arm", "llm", "--replies", folder / "replies.jsonl"});
    CHECK_MENTIONS(succeed(asked), best_config);
    json const record = json::parse(read_file(stored));
    CHECK(record["run"]["notes"]["model"] == "scripted");
    CHECK(record["run"]["attempts"].size() == record["attempts"]);
    CHECK(record["run"]["attempts"].back()["outcome"] == "invalid");
    CHECK_MENTIONS(succeed(asked), "stored");

    std::string other = read_file(folder / "replies.jsonl");
    for (std::size_t at = 0; (at = other.find("scripted")) != std::string::npos;) other[at] = 'S';
    publish(folder / "replies.jsonl", other);
    CHECK(succeed(asked).find("stored") == std::string::npos);
  }

  TEST_CASE_FIXTURE(toy_store, "export and dump replace only what they wrote") {
    succeed(tune({"toy-300"}));
    words const dump = study({"dump", "toy-256", "--out", folder / "dump"});
    for (auto const& [command, path] : {std::pair{export_header(), header},
                                        {dump, folder / "dump/dump.json"},
                                        {dump, folder / "dump/y.npy"}}) {
      fs::remove_all(folder / "dump");
      publish(path, "the user's own");
      CHECK_MENTIONS(refusal(command), path.string() + " exists and is not");
      CHECK(read_file(path) == "the user's own");
      fs::remove(path);
      succeed(command);
      succeed(command);
    }
  }

  TEST_CASE_FIXTURE(toy_store, "a store of tunings makes a corpus") {
    succeed(tune({"toy-300", "toy-500"}));
    succeed(with({"env", "XDG_CONFIG_HOME=" + folder.path().string()},
                 study({"corpus", "build", folder / "corpus", folder / "store"})));
    CHECK_MENTIONS(succeed(study({"corpus", "query", folder / "corpus", "toy-300"})),
                   "10.00 us  tile=8 padded=true unroll=3");
  }

  TEST_CASE_FIXTURE(toy_store, "a new shape starts from the winners of old ones") {
    succeed(tune({"toy-300"}));
    CHECK_MENTIONS(succeed(tune({"toy-500", "--attempts", "2"})), best_config);
  }

  TEST_CASE_FIXTURE(toy_store, "an exact hit in a corpus is measured, and needs no search") {
    succeed(study({"sweep", "--workloads", "toy-300", "--out", folder / "landscapes"}));
    succeed({"env", "XDG_CONFIG_HOME=" + folder.path().string(), program("tourney"), "corpus",
             "build", folder / "corpus", folder / "landscapes"});
    auto const printed = succeed(tune({"toy-300", "--corpus", folder / "corpus"}));
    CHECK_MENTIONS(printed, best_config);
    CHECK_MENTIONS(printed, "(2 attempts)");  // The hit and the default.
  }

  TEST_CASE_FIXTURE(toy_store, "a list of shapes reads the same however it was saved") {
    publish(folder / "clean.csv", "size\n8\n300\n");
    publish(folder / "saved.csv",
            "\xEF\xBB\xBFOur shapes\r\nNote;SIZE\r\nsmall;8\r\n;\r\nbig;300\r\n");
    publish(folder / "bad.csv", "size\n8\n-3\n");
    succeed(tune({"--shapes", folder / "clean.csv"}));
    CHECK(succeed(tune({"--shapes", folder / "saved.csv"})) == succeed(tune({"toy-8", "toy-300"})));
    CHECK_MENTIONS(refusal(tune({"--shapes", folder / "bad.csv"})), "line 3");
  }

  TEST_CASE_FIXTURE(toy_store, "another objective has its own winner and its own results") {
    succeed(tune({"toy-300"}));
    CHECK_MENTIONS(succeed(tune({"toy-300", "--objective", "sloth", "--attempts", "99"})),
                   R"({"tile":1,"padded":false,"unroll":8,)");
    CHECK_MENTIONS(succeed(tune({"toy-300"})), "stored");
    CHECK_MENTIONS(refusal(tune({"--objective", "joules"})), "this study has sloth, time");
  }

  TEST_CASE_FIXTURE(toy_store, "a shape without a working config exports no winner") {
    CHECK_MENTIONS(refusal(tune({"toy-4f3"})), "10 wrong (y[3] is 0, not 1)");
    CHECK_MENTIONS(refusal(export_header()), "run `tune` first");
    CHECK_FALSE(fs::exists(header));
  }

  TEST_CASE_FIXTURE(toy_store, "a damaged result is named, and is not overwritten") {
    publish(stored, "{\"format\":");
    CHECK_MENTIONS(refusal(tune({"toy-300"})), "toy-300.json");
    CHECK(read_file(stored) == "{\"format\":");
  }

  TEST_CASE_FIXTURE(toy_store, "export keeps the variants that lose least, and says how much") {
    succeed(tune({"toy-2", "toy-4", "toy-300", "toy-500"}));
    CHECK_MENTIONS(succeed(export_header()), "4 shapes, won by 3 variants");
    auto const printed = succeed(export_header({"--max-variants", "2"}));
    CHECK_MENTIONS(printed, "toy-4 loses 6.5%");  // 12.25 ÷ 11.5
    CHECK_MENTIONS(read_file(header), "{.tile = 8, .padded = true}");
    CHECK(read_file(header).find("{.tile = 4, .padded = true}") == std::string::npos);
  }

  TEST_CASE_FIXTURE(toy_store, "names stay text in an exported header") {
    succeed(with({"env", "SCRIPTED_GPU=a\"; int b;\n#error"}, tune({"toy-8"})));
    succeed(export_header());
    CHECK_MENTIONS(read_file(header), R"(gpu = "a\042; int b;\012#error";)");
    CHECK_MENTIONS(refusal(export_header({"--namespace", "a{}"})), "one C++ identifier");
    CHECK_MENTIONS(refusal(export_header({"--include", "a\"\n#error"})), "cannot be a header");
    succeed(tune({"toy-8"}));
    CHECK_MENTIONS(refusal(export_header()), "choose with --gpu");
    succeed(export_header({"--gpu", "Scripted GPU"}));
  }

  TEST_CASE_FIXTURE(toy_store, "a program tunes from C++, into the same store") {
    words const tuner{program("scripted_tuner"), folder / "store"};
    CHECK(succeed(tuner) == "toy-4 11.5 0\ntoy-100 10 0\n");
    CHECK(succeed(tuner) == "toy-4 11.5 1\ntoy-100 10 1\n");
    CHECK_MENTIONS(succeed(export_header()), "2 shapes");
  }
}

}  // namespace
