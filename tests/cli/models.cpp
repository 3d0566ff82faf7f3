#include "helpers/bowl.hpp"
#include "helpers/loopback.hpp"
#include "helpers/scripted_program.hpp"
#include "helpers/stored_campaign.hpp"
#include "tourney/records/landscape_file.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;
using namespace testing;

TEST_SUITE("cli") {
  TEST_CASE("a refused key stops the campaign at once, and the right one resumes it") {
    temporary_folder const folder;
    write_landscape(folder / "bowl.json", bowl());
    loopback const server([](seen_request const& request) {
      if (request.headers.at("x-api-key") != "right-key") return canned{401};
      return canned{200, R"({"stop_reason":"end_turn",
          "content":[{"type":"text","text":"{\"a\":32,\"b\":32,\"c\":32}"}]})"};
    });
    auto const replay = [&](std::string const& key) -> words {
      return {"env",
              "-i",
              "ANTHROPIC_API_KEY=" + key,
              program("tourney"),
              "replay",
              folder / "bowl.json",
              "--arms",
              "llm",
              "--repetitions",
              "3",
              "--threads",
              "1",
              "--base-url",
              "anthropic=" + server.url(),
              "--out",
              folder / "out"};
    };
    CHECK_MENTIONS(refusal(replay("wrong-key")), "HTTP 401");
    CHECK(server.seen().size() == 1);
    succeed(replay("right-key"));
    auto const runs = load_campaign(folder / "out").runs;
    REQUIRE(runs.size() == 3);
    for (auto const& record : runs) {
      CHECK(record.correct);
      CHECK(record.notes.provider_requests == 1);
    }
  }

  TEST_CASE("bench replaces its own table, and no other file") {
    temporary_folder const folder;
    words const bench = study({"bench", "--workloads", "toy-256", "--out", folder / "b.csv"});
    publish(folder / "b.csv", "workload,arm\n");
    CHECK_MENTIONS(refusal(bench), "b.csv exists and is not a table that bench wrote");
    CHECK(read_file(folder / "b.csv") == "workload,arm\n");
    CHECK_FALSE(fs::exists(folder / "b.csv.landscapes"));
    publish(folder / "b.csv", "workload,config,us,peer,peer_us\r\nold,,1,,1\r\n");
    succeed(bench);
    CHECK_MENTIONS(read_file(folder / "b.csv"), "toy-256");
  }

  TEST_CASE("a corpus opens where its key cannot be remembered, and says so") {
    temporary_folder const folder;
    publish(folder / "file", "");
    words const list{program("tourney"), "corpus", "list",
                     TOURNEY_SOURCE_DIR "/tests/samples/corpus"};
    for (auto const& home : {std::string(), (folder / "file").string(), folder.path().string()}) {
      auto const result = run_command(with({"env", "-i", "HOME=" + home}, list));
      CHECK(result.status == 0);
      CHECK((result.err.find("cannot be remembered") == std::string::npos) ==
            (home == folder.path()));
    }
  }
}

}  // namespace
