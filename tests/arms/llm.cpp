#include <doctest/doctest.h>

#include <atomic>
#include <fstream>
#include <future>

#include "helpers/bowl.hpp"
#include "helpers/errors.hpp"
#include "helpers/temporary_folder.hpp"
#include "tourney/arms/llm.hpp"
#include "tourney/arms/llm/answerers.hpp"
#include "tourney/arms/llm/line_files.hpp"
#include "tourney/arms/llm/prompt.hpp"
#include "tourney/arms/llm/proposals.hpp"
#include "tourney/arms/llm/spending.hpp"
#include "tourney/search/json.hpp"
#include "tourney/support/parallel.hpp"

using namespace tourney;
using namespace tourney::detail;
using testing::error_of;

namespace {

std::string const optimum = R"({"a":32,"b":32,"c":32})";

std::string list_of(std::string const& configs) { return R"({"configs":[)" + configs + "]}"; }

std::function<model_reply(model_request const&)> script;
std::atomic<int> requests = 0;

template <text_literal Name = "scripted">
struct scripted {
  static std::string describe() { return std::string(Name.view()); }
  static model_reply ask(model_request const& request) {
    ++requests;
    return script(request);
  }
};

void always_reply(std::string const& text, stop_reason stop = stop_reason::done) {
  requests = 0;
  script = [=](model_request const&) { return model_reply{text, "mock", stop, 700, 300, 5.0}; };
}

template <bool Hit>
struct fixed_retriever {
  static std::string describe() { return "fixed"; }
  static retrieval lookup(workload const& /*subject*/) {
    if (!Hit) return {};
    return {1, {{"bowl-512", "NVIDIA H100 PCIe", 0.9, 1, {{7, 3.25, false}, {9, 4.5, true}}}}};
  }
};

/// A campaign in miniature, on one bowl.
struct rehearsal {
  explicit rehearsal(model_options options = {}, int side = 8) : bowl(testing::bowl(1024, side)) {
    options.http.variables.lookup = [](char const*) { return nullptr; };
    desk = std::make_shared<model_desk>(options);
  }

  template <class Arm>
  std::function<void(run&)> enter(int repetitions = 1) {
    arm_setup setup({.models = desk});
    auto search = erase_arm<Arm>().bind(setup);
    for (int repetition = 1; repetition <= repetitions; ++repetition) {
      for (auto const& check : setup.state().preflight) check(bowl.workload, repetition);
    }
    return search;
  }

  run start(int repetition = 1) { return {bowl.workload, measurer, {.repetition = repetition}}; }

  template <class Arm>
  run play() {
    auto current = start();
    enter<Arm>()(current);
    return current;
  }

  [[nodiscard]] std::string hash() const {
    return sha256(write_request(bowl.workload, {}, 15).prompt);
  }

  landscape bowl;
  replay_evaluator measurer{bowl};
  std::shared_ptr<model_desk> desk;
};

auto count(run const& current, outcome status) {
  return std::count_if(current.history().begin(), current.history().end(),
                       [&](attempt const& tried) { return tried.result.status == status; });
}

std::string recorded(int repetition, std::string const& provider = "",
                     std::string const& text = list_of(optimum)) {
  return reply_line({rehearsal().hash(), repetition, provider}, {text, "recorded"}) + '\n';
}

/// Times that differ a little from one measurement to the next.
struct jittery final : evaluator {
  explicit jittery(landscape const& truth) : exact(truth) {}
  measurement measure(workload const& subject, config id, double best_us) override {
    auto result = exact.measure(subject, id, best_us);
    result.us += 0.01 * ++calls;
    return result;
  }
  std::vector<measurement> compare(workload const&, std::span<config const>) override { return {}; }
  replay_evaluator exact;
  static inline int calls = 0;
};

}  // namespace

TEST_SUITE("arms") {
  TEST_CASE("the two arms' prompts differ in the retrieved section alone") {
    auto const prompt_of = [](auto const& arm) {
      testing::temporary_folder const folder;
      rehearsal campaign;
      campaign.enter<std::remove_cvref_t<decltype(arm)>>();
      CHECK(campaign.desk->write_prompts(folder / "p.jsonl") == 1);
      return read_prompts(folder / "p.jsonl").at(0).request.prompt;
    };
    auto const plain = prompt_of(llm<claude>{});
    auto informed = prompt_of(contextual_rag_llm<claude, fixed_retriever<true>>{});
    CHECK_MENTIONS(informed, R"(3.25 us {"a":128,"b":1,"c":1})");
    CHECK_MENTIONS(informed, R"(4.50 us {"a":2,"b":2,"c":1} (adapted)");
    auto const start = informed.find("\n## Results on similar");
    CHECK(informed.erase(start, informed.find("\n## ", start + 1) - start) == plain);
    CHECK(prompt_of(llm<claude, fixed_retriever<false>>{}) == plain);
    for (auto const* fact : {"Sums the rows", "__global__ void bowl", "rows=1024", "H100 80GB",
                             "a [1,2,4,8,16,32,64,128]: knob a", R"({"a":1,"b":1,"c":1})"}) {
      CHECK_MENTIONS(plain, fact);
    }
  }

  TEST_CASE("the stored samples open, and still match today's prompt") {
    INFO("Another wording orphans every recorded reply: record them again if it must change.");
    CHECK(prompt_template_hash().starts_with("0e44321b381efdfd"));
    auto const samples = fs::path(TOURNEY_SOURCE_DIR) / "tests/samples";
    rehearsal campaign({.replies = samples / "replies.jsonl"});
    CHECK(key_of(read_prompts(samples / "prompts.jsonl").at(0)).prompt_hash == campaign.hash());
    auto current = campaign.play<llm<claude>>();
    CHECK(current.best()->result.us == 10);
    CHECK(current.state().notes.input_tokens == 420);
  }

  TEST_CASE("a source stays inside its fence, and its bytes survive the file of prompts") {
    testing::temporary_folder const folder;
    rehearsal campaign;
    campaign.bowl.workload.source = "// ````\n// \xff\n";
    campaign.enter<llm<claude>>(2);
    CHECK(campaign.desk->write_prompts(folder / "p.jsonl") == 2);
    auto const asked = read_prompts(folder / "p.jsonl").at(1);
    CHECK(asked.workload == "bowl-1024");
    CHECK(asked.repetition == 2);
    CHECK(key_of(asked).prompt_hash == campaign.hash());
    CHECK_MENTIONS(asked.request.prompt, "`````cuda\n// ````\n");
  }

  TEST_CASE("configs are found however a model wraps them") {
    auto const space = testing::bowl().workload.space;
    auto const two = optimum + ",\n" + R"({ "c": "1", "a": 2.0, "b": 4 })";
    for (auto const& text : {
             list_of(two),
             "[" + two + "]",
             two,
             "Sure! if (x) { y[0]; } is 6\" wide:\n```json\n" + list_of(two) +
                 "\n```\nOr {\"a\":1}.",
             R"(The default {"a":1,"b":1,"c":1} is slow. )" + list_of(two),
             "1. " + optimum + "\n2. " + R"({"a":2,"b":4,"c":1})",
             list_of(R"({"why":"a } b","config":)" + optimum +
                     R"(},{"config":{"a":2,"b":4,"c":1}})"),
         }) {
      INFO(text);
      auto const read = read_proposals(space, text, 15);
      REQUIRE(read.entries.size() == 2);
      CHECK(space.describe(std::get<config>(read.entries[0])) == "a=32 b=32 c=32");
      CHECK(space.describe(std::get<config>(read.entries[1])) == "a=2 b=4 c=1");
      CHECK_FALSE(read.cut_off);
    }
    CHECK(read_proposals(space, list_of(two), 1).entries.size() == 1);
    CHECK(read_proposals(space, R"({"a":)" + std::string(5000, '[') + "}", 15).valid == 0);
  }

  TEST_CASE("a reply cut at any byte gives exactly the configs that were complete") {
    auto const space = testing::bowl().workload.space;
    random_stream random(7);
    std::string text = R"({"configs":[)";
    std::vector<std::pair<config, std::size_t>> ends;
    for (int at = 0; at < 15; ++at) {
      auto const id = static_cast<config>(random.below(space.size()));
      text += (at == 0 ? "" : ",") + to_text(config_json(space, id));
      ends.emplace_back(id, text.size());
    }
    for (std::size_t size = 0; size <= text.size(); ++size) {
      decltype(proposals::entries) whole;
      for (auto const& end : ends) {
        if (end.second <= size) whole.emplace_back(end.first);
      }
      CHECK(read_proposals(space, text.substr(0, size), 15).entries == whole);
    }
  }

  TEST_CASE("one round is the default, ten random configs and the reply, rejects included") {
    static_assert(llm<claude>::traits.attempts == 26);
    always_reply(
        R"({"configs":[)" + optimum + "," + optimum +
            R"(,{"a":3,"b":1,"c":1},{"a":1,"b":1,"c":1,"d":1},{"a":1},{"a":1,,},{"a":2,"b)",
        stop_reason::truncated);
    rehearsal campaign;
    auto current = campaign.play<llm<scripted<>, fixed_retriever<true>>>();
    REQUIRE(current.history().size() == 17);
    CHECK(current.history()[0].id == current.space().default_config());
    CHECK(current.history()[10].stage == "initial");
    CHECK(current.history()[11].stage == "llm");
    CHECK(current.history()[11].at_seconds == doctest::Approx(5.002));
    CHECK_MENTIONS(current.history()[13].result.message, "3 is not a value of a");
    CHECK(count(current, outcome::duplicate) == 1);
    CHECK(count(current, outcome::invalid) == 4);
    CHECK(current.best()->result.us == 10);
    auto const& notes = current.state().notes;
    CHECK(notes.provider_requests == 1);
    CHECK(notes.input_tokens == 700);
    CHECK(notes.output_tokens == 300);
    CHECK(notes.truncated_replies == 1);
    CHECK(notes.model == "mock");
    CHECK(notes.tier == 1);
    CHECK(notes.decision == "ContextualSearch");
    CHECK(notes.neighbours == std::vector<std::string>{"bowl-512"});
    CHECK_FALSE(notes.llm_wait_missing);
  }

  TEST_CASE("a miss is a baseline search") {
    always_reply(list_of(optimum));
    rehearsal campaign;
    auto current = campaign.play<llm<scripted<>, fixed_retriever<false>>>();
    CHECK(current.state().notes.tier == 2);
    CHECK(current.state().notes.decision == "BaselineSearch");
  }

  TEST_CASE("the request is in flight while the opening is measured") {
    struct signalling final : evaluator {
      measurement measure(workload const&, config, double) override {
        if (++calls == 11) opened.set_value();
        return {.us = 1};
      }
      std::vector<measurement> compare(workload const&, std::span<config const>) override {
        return {};
      }
      int calls = 0;
      std::promise<void> opened;
    } measurer;
    script = [&](model_request const&) {
      auto const waited = measurer.opened.get_future().wait_for(std::chrono::seconds(30));
      return model_reply{waited == std::future_status::ready ? optimum : ""};
    };
    rehearsal campaign;
    run current(campaign.bowl.workload, measurer, {});
    campaign.enter<llm<scripted<>>>()(current);
    CHECK(current.history().size() == 12);
  }

  TEST_CASE("a run without a usable answer fails, and its tokens are counted") {
    auto const check = [](std::string const& text, stop_reason stop, char const* cause) {
      always_reply(text, stop);
      rehearsal campaign;
      auto current = campaign.start();
      CHECK_MENTIONS(error_of([&] { campaign.enter<llm<scripted<>>>()(current); }), cause);
      CHECK(current.state().notes.unusable_replies == 1);
      CHECK(current.state().notes.output_tokens == 300);
      CHECK(requests == 1);
    };
    check("", stop_reason::done, "holds no config");
    check(optimum, stop_reason::refused, "refused");
    check(optimum, stop_reason::malformed, "--no-schema");
    check(R"({"configs":[{"a":)", stop_reason::done, "cut off");
    check(R"([{"z":1}])", stop_reason::done, "no knob \"z\"");
  }

  TEST_CASE("a failed request fails its run, and the next run asks again") {
    script = [](model_request const&) -> model_reply { throw error("the line is down"); };
    rehearsal campaign;
    CHECK(error_of([&] { campaign.play<llm<scripted<>>>(); }) == "the line is down");
    always_reply(optimum);
    CHECK(campaign.play<llm<scripted<>>>().best()->result.us == 10);
  }

  TEST_CASE("a space that the opening uses up needs no model") {
    always_reply("");
    rehearsal campaign({}, 2);
    CHECK(campaign.play<llm<scripted<>>>().history().size() == 8);
    CHECK(requests == 0);
  }

  TEST_CASE("later rounds show the results, and stop after two without gain") {
    std::vector<std::string> prompts;
    script = [&](model_request const& request) {
      prompts.push_back(request.prompt);
      return model_reply{list_of(optimum + R"(,{"a":5,"b":1,"c":1})"), "mock", {}, 10, {}, 1.0};
    };
    rehearsal campaign;
    auto current = campaign.play<llm<scripted<>, no_retrieval, llm_options{.rounds = 4}>>();
    REQUIRE(prompts.size() == 3);
    CHECK(sha256(prompts[0]) == campaign.hash());
    CHECK_MENTIONS(prompts[1], "again.\n- 10.00 us " + optimum);
    CHECK_MENTIONS(prompts[1], "5 is not a value of a");
    CHECK(current.state().notes.input_tokens == 30);
    CHECK_FALSE(current.state().notes.output_tokens);
    CHECK(current.state().clock.seconds() > 3);
    CHECK_MENTIONS(campaign.desk->forecast(), "up to 3 requests");
  }

  TEST_CASE("threads and arms share one reply per prompt, repetition and provider") {
    always_reply(optimum);
    rehearsal campaign;
    std::array const searches{campaign.enter<llm<scripted<>>>(2),
                              campaign.enter<llm<scripted<>, fixed_retriever<false>>>(2),
                              campaign.enter<llm<scripted<"other">>>(2)};
    CHECK_MENTIONS(campaign.desk->forecast(), "4 requests");
    parallel_for(
        24,
        [&](std::size_t at) {
          auto current = campaign.start(1 + static_cast<int>(at % 2));
          searches[at % 3](current);
        },
        4);
    CHECK(requests == 4);
  }

  TEST_CASE("the token cap stops a campaign, and the journal resumes it") {
    testing::temporary_folder const folder;
    auto const path = folder / "replies.jsonl";
    auto const campaign_with = [&](model_options const& options) {
      rehearsal campaign(options);
      auto const search = campaign.enter<llm<scripted<>>>(3);
      campaign.desk->require_ready();
      campaign.desk->record_to(path);
      for (int const repetition : {1, 2, 3}) {
        auto current = campaign.start(repetition);
        search(current);
        CHECK(current.state().clock.seconds() == doctest::Approx(5.002));
      }
    };
    always_reply(optimum);
    auto const cap =
        most_input_tokens(write_request(rehearsal().bowl.workload, {}, 15)) + 8192 + 1999;
    CHECK_THROWS_AS(campaign_with({.token_cap = cap}), campaign_stopped);
    CHECK_THROWS_AS(campaign_with({.token_cap = cap}), campaign_stopped);
    CHECK(requests == 2);
    std::ofstream(path, std::ios::app) << R"({"format":"tourney-re)";
    campaign_with({});
    campaign_with({.replies = path});
    CHECK(requests == 3);
  }

  TEST_CASE("recorded replies stand in for the provider") {
    testing::temporary_folder const folder;
    auto const path = folder / "replies.jsonl";
    auto const readiness = [&](std::string const& lines, auto const&... arms) {
      publish(path, lines);
      return error_of([&] {
        rehearsal campaign({.replies = path});
        (campaign.enter<std::remove_cvref_t<decltype(arms)>>(2), ...);
        campaign.desk->require_ready();
      });
    };
    auto const both = recorded(1) + recorded(2);
    llm<claude> const arm;
    CHECK(readiness("\xEF\xBB\xBF" + recorded(2) + "\r\n\xff{\n" + both + "junk", arm) ==
          "no error");
    CHECK_MENTIONS(readiness("", arm), path.string() + " has no reply to 2 of the 2");
    CHECK_MENTIONS(readiness(recorded(1), arm), "repetition 2 of bowl-1024");
    CHECK_MENTIONS(readiness(recorded(1) + recorded(0), arm), "skipped: line 2 of");
    CHECK_MENTIONS(readiness(both + recorded(1, "", "other"), arm), "line 3 of");
    CHECK_MENTIONS(readiness(prompt_line({}), arm), "not in the format \"tourney-reply\"");
    CHECK_MENTIONS(readiness(both, llm<claude, no_retrieval, llm_options{.rounds = 2}>{}), "live");
    CHECK_MENTIONS(readiness(both, arm, llm<scripted<>>{}), "no reply to 4 of the 4");
    CHECK_MENTIONS(readiness(recorded(1, "local/a") + recorded(1, "local/b"), arm),
                   R"(from "local/a", "local/b")");
    CHECK(readiness(recorded(1, "scripted") + recorded(2, "scripted") + both, llm<scripted<>>{}) ==
          "no error");

    publish(path, both);
    rehearsal campaign({.replies = path});
    auto current = campaign.play<llm<claude>>();
    CHECK(current.best()->result.us == 10);
    CHECK(current.state().notes.llm_wait_missing);
    CHECK_FALSE(current.state().notes.input_tokens);
    CHECK(campaign.desk->forecast().empty());
    CHECK(campaign.desk->controls().at("model") == "recorded");
    CHECK(campaign.desk->stand_in_for("anthropic/claude-opus-4-8") != "anthropic/claude-opus-4-8");
  }

  TEST_CASE("the manifest's controls follow the replies in use, not their file") {
    testing::temporary_folder const folder;
    auto const controls = [&](std::string const& lines) {
      publish(folder / "r.jsonl", lines);
      rehearsal campaign({.replies = folder / "r.jsonl"});
      campaign.enter<llm<claude>>();
      return campaign.desk->controls();
    };
    CHECK(controls(recorded(1)) == controls(recorded(2) + recorded(1)));
    CHECK(controls(recorded(1)) != controls(recorded(1, "", "other")));
    CHECK(rehearsal().desk->controls().empty());
  }

  TEST_CASE("a journal never eats a file") {
    testing::temporary_folder const folder;
    auto const record_over = [&](std::string const& bytes) {
      publish(folder / "r.jsonl", bytes);
      rehearsal campaign;
      campaign.enter<llm<scripted<>>>();
      return error_of([&] { campaign.desk->record_to(folder / "r.jsonl"); });
    };
    CHECK_MENTIONS(record_over("my notes"), "r.jsonl exists and is not a file of replies");
    CHECK(read_file(folder / "r.jsonl") == "my notes");
    CHECK(record_over(recorded(1).substr(0, recorded(1).size() - 1)) == "no error");
    CHECK(read_file(folder / "r.jsonl") == recorded(1));
    auto with_returns = recorded(1) + recorded(2);
    std::replace(with_returns.begin(), with_returns.end(), '\n', '\r');
    CHECK(record_over(with_returns) == "no error");
    CHECK(read_file(folder / "r.jsonl") == recorded(1) + recorded(2));
    publish(folder / "r.gz", recorded(1));
    std::ifstream packed(folder / "r.gz", std::ios::binary);
    CHECK_MENTIONS(record_over({std::istreambuf_iterator<char>(packed), {}}), "unpacked");
  }

  TEST_CASE("prompts replace only prompts") {
    testing::temporary_folder const folder;
    rehearsal campaign;
    campaign.enter<llm<claude>>();
    auto const path = folder / "p.jsonl";
    campaign.desk->write_prompts(path);
    CHECK(campaign.desk->write_prompts(path) == 1);
    for (auto const& bytes : {recorded(1), read_file(path) + recorded(1), std::string("notes")}) {
      publish(path, bytes);
      CHECK_MENTIONS(error_of([&] { campaign.desk->write_prompts(path); }),
                     "p.jsonl exists and is not a file of prompts");
      CHECK(read_file(path) == bytes);
    }
  }

  TEST_CASE("replies saved in other ways read the same, or the cause is named") {
    auto const hash = rehearsal().hash();
    auto const line = [](std::string const& digest, char const* repetition) {
      return R"({"prompt_hash":")" + digest + R"(","model":"m","text":"t","repetition":)" +
             repetition + "}";
    };
    auto shouted = hash;
    for (char& letter : shouted) letter = static_cast<char>(std::toupper(letter));
    auto const read = read_replies(line(shouted, "1") + '\r' + line(hash + " ", "2") + "\r\n" +
                                       line(hash, "0") + '\n' + line("abc", "3"),
                                   "r")
                          .replies;
    CHECK(read.size() == 2);
    CHECK((read.contains({hash, 1, ""}) && read.contains({hash, 2, ""})));
    auto const refusal = [](std::string const& bytes) {
      return error_of([&] { read_replies(bytes, "r"); });
    };
    CHECK_MENTIONS(refusal("[" + line(hash, "1") + "]"), "r holds a JSON list");
    CHECK_MENTIONS(refusal(json::parse(line(hash, "1")).dump(2)), "r holds indented JSON");
    CHECK_MENTIONS(refusal(std::string("\xFF\xFE{\0", 4)), "r is UTF-16");
  }

  TEST_CASE("a name in another letter case is the same value, unless the case tells two apart") {
    knob_info layout{"layout", "", {}};
    for (char const* name : {"row major", "Tiled", "tiled"}) {
      layout.values.push_back({knob_value::kind::name, 0, name});
    }
    search_space const space({layout}, std::vector<level>{0, 1, 2}, std::vector<level>{0});
    auto const read = read_proposals(
        space, R"([{"layout":"Row Major"},{"layout":"tiled"},{"layout":"TILED"}])", 15);
    CHECK(space.describe(std::get<config>(read.entries.at(0))) == "layout=row major");
    CHECK(space.describe(std::get<config>(read.entries.at(1))) == "layout=tiled");
    CHECK(read.valid == 2);
  }

  TEST_CASE("arms that declare one model must have had one, with the same settings") {
    testing::temporary_folder const folder;
    auto const informed_hash = sha256(
        write_request(rehearsal().bowl.workload, fixed_retriever<true>::lookup({}), 15).prompt);
    auto const readiness = [&](answerer const& plain, answerer const& informed,
                               model_options options = {}) {
      auto const line = [](std::string const& hash, answerer const& who) {
        return reply_line({hash, 1, who.provider, who.settings}, {optimum, who.model}) + '\n';
      };
      options.replies = folder / "r.jsonl";
      publish(options.replies, line(rehearsal().hash(), plain) + line(informed_hash, informed));
      rehearsal campaign(options);
      campaign.enter<llm<claude>>();
      campaign.enter<llm<claude, fixed_retriever<true>>>();
      return error_of([&] { campaign.desk->require_ready(); });
    };
    model_options const high{.effort = "high"};
    answerer const low{"local/a", "m", model_options{.effort = "low"}.settings()};
    CHECK(readiness(low, low) == "no error");
    CHECK(readiness({"", "m", ""}, {"local/a", "m", model_options().settings()}) == "no error");
    CHECK_MENTIONS(readiness({"", "weak", ""}, {"", "strong", ""}), R"("strong")");
    CHECK_MENTIONS(readiness(low, {"local/b", "m", low.settings}), "must have one model");
    CHECK_MENTIONS(readiness(low, {"local/a", "m", high.settings()}), "effort=high");
    CHECK_MENTIONS(readiness(low, {"local/a", "m", ""}), "effort=default");
    CHECK_MENTIONS(readiness(low, low, high), "has no reply to 2 of the 2");
    CHECK_MENTIONS(readiness(low, low, {.model = "b"}), "has no reply to 2 of the 2");
  }

  TEST_CASE("a model that changes in mid-campaign stops it, and its reply is kept") {
    testing::temporary_folder const folder;
    requests = 0;
    script = [](model_request const&) {
      return model_reply{optimum, requests == 1 ? "old" : "new"};
    };
    auto const sitting = [&] {
      rehearsal campaign;
      auto const search = campaign.enter<llm<scripted<>>>(3);
      campaign.desk->record_to(folder / "r.jsonl");
      campaign.desk->require_ready();
      for (int const repetition : {1, 2, 3}) {
        auto current = campaign.start(repetition);
        search(current);
      }
    };
    CHECK_THROWS_AS(sitting(), campaign_stopped);
    CHECK_MENTIONS(error_of(sitting), R"(from "old" of scripted and from "new" of scripted)");
    CHECK(requests == 2);
  }

  TEST_CASE("arms that declare two models must have had two") {
    rehearsal renamed({.model = "c"});
    renamed.enter<llm<anthropic<"a">>>();
    renamed.enter<llm<anthropic<"a">, fixed_retriever<true>>>();
    CHECK_MENTIONS(error_of([&] { renamed.enter<llm<anthropic<"b">>>(); }),
                   "in place of both anthropic/a and anthropic/b");

    testing::temporary_folder const folder;
    publish(folder / "r.jsonl", recorded(1, "local/a") + recorded(1, "local/b"));
    rehearsal campaign({.replies = folder / "r.jsonl"});
    campaign.enter<llm<local_model<"a">>>();
    campaign.enter<llm<local_model<"b">>>();
    CHECK_MENTIONS(error_of([&] { campaign.desk->require_ready(); }), "answered for both");
  }

  TEST_CASE("a journal's replies serve only the settings that they were made with") {
    testing::temporary_folder const folder;
    always_reply(optimum);
    for (char const* effort : {"low", "high", "low", "high"}) {
      rehearsal campaign({.effort = effort});
      auto const search = campaign.enter<llm<scripted<>>>();
      campaign.desk->record_to(folder / "r.jsonl");
      auto current = campaign.start();
      search(current);
    }
    CHECK(requests == 2);
  }

  TEST_CASE("the forecast and the cap hold, even if every byte is a token") {
    std::atomic<long long> input = 0;
    std::atomic<long long> output = 0;
    std::string rejects;
    for (int at = 0; at < 14; ++at) {
      rejects += R"({"a":")" + std::string(20, 'x') +
                 "\U0001F600\U0001F600"
                 R"(","b":1,"c":1},)";
    }
    script = [&](model_request const& request) {
      auto const bytes = std::ssize(request.prompt) + std::ssize(request.schema);
      input += bytes;
      output += 8192;
      return model_reply{list_of(rejects + optimum), "mock", {}, bytes, 8192};
    };
    auto const campaign_with = [&](model_options const& options) {
      input = output = 0;
      rehearsal campaign(options);
      auto const search =
          campaign.enter<llm<scripted<>, no_retrieval, llm_options{.rounds = 3}>>(4);
      auto forecast = campaign.desk->forecast();
      parallel_for(
          4,
          [&](std::size_t at) {
            auto current = campaign.start(1 + static_cast<int>(at));
            search(current);
          },
          4);
      return forecast;
    };
    auto const forecast = campaign_with({});
    CHECK(input <= std::stoll(forecast.substr(forecast.find("at most ") + 8)));
    CHECK_MENTIONS(forecast, fmt::format("input and {} output tokens", output.load()));
    for (long long const cap : {8000, 30'000, 70'000}) {
      CHECK_THROWS_AS(campaign_with({.token_cap = cap}), campaign_stopped);
      CHECK(input + output <= cap);
      CHECK(input + output > cap - 16'000);
    }
  }

  TEST_CASE("results never outgrow the room that the forecast gave them") {
    auto const subject = testing::bowl().workload;
    std::vector<attempt> results;
    results.reserve(500);
    for (config id = 0; id < 500; ++id) results.push_back({id, {.us = 900.0 - id}, 0, ""});
    auto const room = room_for_results(subject.space, 26);
    auto const prompt = write_request(subject, {}, 15, results, room).prompt;
    CHECK(prompt.size() <= write_request(subject, {}, 15).prompt.size() + room);
    CHECK_MENTIONS(prompt, "- 401.00 us");
  }

  TEST_CASE("a resumed run pays for no round twice, and counts all that it paid for") {
    testing::temporary_folder const folder;
    auto const sitting = [&](int attempts = 80) {
      rehearsal campaign;
      auto const search = campaign.enter<llm<scripted<>, no_retrieval, llm_options{.rounds = 3}>>();
      campaign.desk->record_to(folder / "r.jsonl");
      jittery measurer(campaign.bowl);
      run current(campaign.bowl.workload, measurer, {.limits = {attempts}});
      search(current);
      return current.state().notes;
    };
    requests = 0;
    script = [](model_request const&) {
      if (requests == 3) throw campaign_stopped("interrupted in flight");
      return model_reply{
          fmt::format(R"({{"a":32,"b":32,"c":{}}})", 64 >> requests), "mock", {}, 700, 300};
    };
    CHECK_THROWS_AS(sitting(), campaign_stopped);
    auto const resumed = sitting();
    CHECK(requests == 4);
    CHECK(resumed.provider_requests == 4);
    CHECK(resumed.input_tokens == 4 * 700);
    CHECK(sitting(12).provider_requests == 4);  // It ends after one round.
    CHECK(requests == 4);
  }
}
