#include <doctest/doctest.h>
#include <openssl/rsa.h>

#include "helpers/errors.hpp"
#include "helpers/loopback.hpp"
#include "helpers/temporary_folder.hpp"
#include "tourney/arms/llm/ask.hpp"
#include "tourney/arms/llm/line_files.hpp"
#include "tourney/arms/llm/model_desk.hpp"
#include "tourney/arms/llm/routes.hpp"
#include "tourney/arms/llm/services.hpp"
#include "tourney/search/run.hpp"

using namespace tourney;
using namespace tourney::detail;
using testing::canned;
using testing::error_of;
using testing::loopback;

namespace {

using canned_list = std::vector<canned>;
using variables = std::map<std::string, std::string>;

model_request const greeting{
    "hello", R"({"type":"object","properties":{"configs":{"type":"array","minItems":15}}})"};

std::string message(std::string const& stop = "end_turn") {
  return R"({"type":"message","role":"assistant","model":"served","stop_reason":")" + stop + R"(",
    "content":[{"type":"thinking","thinking":"hm"},{"type":"text","text":"h"},
               {"type":"text","text":"i"}],
    "usage":{"input_tokens":4,"cache_read_input_tokens":6,"cache_creation_input_tokens":null,
             "output_tokens":3}})";
}

std::string completion(std::string const& finish = "stop",
                       std::string const& fields = R"("content":"hi","refusal":null)") {
  return R"({"object":"chat.completion","model":"served","choices":[{"finish_reason":")" + finish +
         R"(","message":{)" + fields + R"(}}],"usage":{"prompt_tokens":10,"completion_tokens":3}})";
}

std::string response(std::string const& status = R"("completed")",
                     std::string const& part = R"("type":"output_text","text":"hi")") {
  return R"({"object":"response","model":"served","status":)" + status + R"(,"output":[
    {"type":"reasoning","summary":[]},
    {"type":"message","phase":"commentary","content":[{"type":"output_text","text":"so"}]},
    {"type":"message","content":[{)" +
         part + R"(}]}],"usage":{"input_tokens":10,"output_tokens":3}})";
}

variables const keys{{"ANTHROPIC_API_KEY", "anthropic-key\n"},
                     {"OPENAI_API_KEY", "openai-key"},
                     {"OPENAI_ORG_ID", "org"},
                     {"ANTHROPIC_VERTEX_PROJECT_ID", "p"},
                     {"CLOUDSDK_AUTH_ACCESS_TOKEN", "google-key"},
                     {"AWS_REGION", "us-east-1"},
                     {"AWS_BEARER_TOKEN_BEDROCK", "amazon-key"},
                     {"VLLM_API_KEY", "local-key"}};

/// Options that see only these variables, and never sleep.
model_options isolated(variables const& set = keys) {
  model_options options;
  options.http.variables = testing::only(set);
  options.http.sleep = [](double) {};
  return options;
}

/// A provider's stand-in, over TLS.
struct stand_in {
  explicit stand_in(canned_list const& answers, variables const& set = keys)
      : options(isolated(set)), server(answers, {testing::make_identity(folder / "server.pem")}) {
    options.base_urls = {server.url()};
    options.http.ca_bundle = folder / "server.pem";
  }

  [[nodiscard]] model_reply ask(std::string_view name) const {
    return connect_service(std::string(name) + "/m@1:0", options).ask(greeting, {});
  }
  [[nodiscard]] std::string failure(std::string_view name) const {
    return error_of([&] { return ask(name); });
  }
  [[nodiscard]] std::string header(char const* name) const {
    return server.seen().back().headers[name];
  }

  testing::temporary_folder folder;
  model_options options;
  loopback server;
};

struct documented {
  std::string provider, line, key_header, key, body, answer, refusal;
};

std::vector<documented> documented_wires() {
  std::string const turn = R"("messages":[{"role":"user","content":"hello"}])";
  std::string const claude_body = turn + R"(,"max_tokens":8192,"thinking":{"type":"adaptive"},
    "output_config":{"effort":"low","format":{"type":"json_schema",
      "schema":{"type":"object","properties":{"configs":{"type":"array"}}}}}})";
  auto const strict = R"("name":"configs","strict":true,"schema":)" + greeting.schema;
  auto const chat_body = turn + R"(,"model":"m@1:0","max_completion_tokens":8192,
    "reasoning_effort":"low","response_format":{"type":"json_schema","json_schema":{)" +
                         strict + "}}}";
  std::string const openai_refusal = R"({"error":{"message":"no openai-key","code":null}})";
  return {
      {"anthropic", "POST /v1/messages", "x-api-key", "anthropic-key",
       R"({"model":"m@1:0",)" + claude_body, message(),
       R"({"type":"error","error":{"type":"authentication_error","message":"no anthropic-key"}})"},
      {"vertex",
       "POST /v1/projects/p/locations/global/publishers/anthropic/models/m@1%3A0:rawPredict",
       "authorization", "Bearer google-key",
       R"({"anthropic_version":"vertex-2023-10-16",)" + claude_body, message(),
       R"([{"error":{"code":401,"message":"no google-key","status":"UNAUTHENTICATED"}}])"},
      {"bedrock", "POST /model/m%401:0/invoke", "authorization", "Bearer amazon-key",
       R"({"anthropic_version":"bedrock-2023-05-31",)" + claude_body, message(),
       R"({"Message":"no amazon-key"})"},
      {"openai-chat", "POST /v1/chat/completions", "authorization", "Bearer openai-key",
       "{" + chat_body, completion(), openai_refusal},
      {"openai-responses", "POST /v1/responses", "authorization", "Bearer openai-key",
       R"({"model":"m@1:0","input":"hello","store":false,"max_output_tokens":8192,
         "reasoning":{"effort":"low"},"text":{"format":{"type":"json_schema",)" +
           strict + "}}}",
       response(), openai_refusal},
      {"local", "POST /v1/chat/completions", "authorization", "Bearer local-key",
       R"({"max_tokens":8192,)" + chat_body, completion(), R"({"error":"no local-key"})"}};
}

std::string from_base64url(std::string text) {
  auto const size = text.size() * 3 / 4;
  std::replace(text.begin(), text.end(), '-', '+');
  std::replace(text.begin(), text.end(), '_', '/');
  text.append((4 - text.size() % 4) % 4, '=');
  std::vector<unsigned char> bytes(text.size());
  EVP_DecodeBlock(bytes.data(), reinterpret_cast<unsigned char const*>(text.data()),
                  static_cast<int>(text.size()));
  return {bytes.begin(), bytes.begin() + size};
}

}  // namespace

TEST_SUITE("arms") {
  TEST_CASE("each provider is spoken to in its documented format, over TLS") {
    for (auto const& expected : documented_wires()) {
      INFO(expected.provider);
      stand_in host({{429},
                     {.how = canned::manner::dropped},
                     {200, expected.answer},
                     {401, expected.refusal},
                     {200, "<html>"},
                     {200, "{}"},
                     {503}});
      host.options.effort = "low";
      host.options.headers = {"X-Team: kernels"};
      auto const reply = host.ask(expected.provider);
      CHECK(reply.text == "hi");
      CHECK(reply.model == "served");
      CHECK(reply.stop == stop_reason::done);
      CHECK(reply.input_tokens == 10);
      CHECK(reply.output_tokens == 3);
      auto const seen = host.server.seen().at(2);
      CHECK(seen.line == expected.line);
      CHECK(nlohmann::json::parse(seen.body) == nlohmann::json::parse(expected.body));
      CHECK(host.header(expected.key_header.c_str()) == expected.key);
      CHECK(seen.headers.contains("x-api-key") != seen.headers.contains("authorization"));
      CHECK(host.header("x-team") == "kernels");
      if (expected.provider == "anthropic") CHECK(host.header("anthropic-version") == "2023-06-01");
      CHECK(seen.headers.contains("openai-organization") ==
            expected.provider.starts_with("openai"));

      CHECK_MENTIONS(host.failure(expected.provider), ": no ***; check the key");
      CHECK_MENTIONS(host.failure(expected.provider), "not valid JSON");
      CHECK_MENTIONS(host.failure(expected.provider), "holds no reply of its protocol");
      CHECK_MENTIONS(host.failure(expected.provider), "failed 3 times: HTTP 503");
      host.options.http.ca_bundle.clear();
      CHECK_MENTIONS(host.failure(expected.provider), "certificate is not trusted");
      CHECK(host.server.seen().size() == 9);
    }
  }

  TEST_CASE("truncation and refusal come with status 200") {
    auto const stop_of = [](char const* name, std::string const& body) {
      return stand_in({{200, body}}).ask(name).stop;
    };
    auto const incomplete = [](std::string const& reason) {
      return response(R"("incomplete","incomplete_details":{"reason":")" + reason + "\"}");
    };
    using enum stop_reason;
    CHECK(stop_of("anthropic", message("max_tokens")) == truncated);
    CHECK(stop_of("anthropic", message("model_context_window_exceeded")) == truncated);
    CHECK(stop_of("anthropic", R"({"stop_reason":"refusal","content":[],"usage":null})") ==
          refused);
    CHECK(stop_of("local", completion("length", R"("content":null,"reasoning":"hm")")) ==
          truncated);
    CHECK(stop_of("anthropic", message("schema_enforcement_failed")) == malformed);
    CHECK(stop_of("anthropic", message("server_timeout")) == truncated);
    CHECK(stop_of("local", completion("abort")) == truncated);
    CHECK(stop_of("openai-chat", completion("content_filter")) == refused);
    CHECK(stop_of("openai-chat", completion("stop", R"("refusal":"no")")) == refused);
    CHECK(stop_of("openai-responses", incomplete("max_output_tokens")) == truncated);
    CHECK(stop_of("openai-responses", incomplete("content_filter")) == refused);
    CHECK(stop_of("openai-responses",
                  response(R"("completed")", R"("type":"refusal","refusal":"no")")) == refused);
    stand_in const failing({{200, response(R"("failed","error":{"message":"broke"})")}});
    CHECK_MENTIONS(failing.failure("openai-responses"), "broke");
    CHECK_FALSE(stand_in({{200, R"({"choices":[{"message":{}}]})"}}).ask("local").input_tokens);
  }

  TEST_CASE("a refused schema is not dropped silently") {
    stand_in host(
        {{400, R"({"error":{"message":"output_config.format: unknown"}})"}, {200, message()}});
    CHECK_MENTIONS(host.failure("anthropic"), "--no-schema");
    host.options.schema = false;
    CHECK(host.ask("anthropic").text == "hi");
    CHECK_FALSE(json::parse(host.server.seen().at(1).body).contains("output_config"));
  }

  TEST_CASE("only a refusal of the schema suggests --no-schema") {
    auto const suggests = [](std::string const& fields) {
      stand_in host({{400, R"({"error":{)" + fields + "}}"}});
      host.options.base_urls = {host.server.url() + "/json_schema/format"};
      host.options.effort = "high";
      return host.failure("openai-chat").find("--no-schema") != std::string::npos;
    };
    CHECK(suggests(R"("message":"not supported with this model","param":"text.format")"));
    CHECK(suggests(R"("message":"Schema is too complex for compilation.")"));
    CHECK(suggests(R"("message":"This model has no Structured Outputs")"));
    CHECK_FALSE(suggests(R"("message":"prompt is too long; for more information, see the docs")"));
    CHECK_FALSE(suggests(R"("message":"Malformed input: 2 schema violations; reformat it")"));
    CHECK_FALSE(suggests(R"("message":"output_config.effort: unknown")"));
  }

  TEST_CASE("OpenAI gets a schema within its limits, and a local server the whole one") {
    auto const lists_sent = [](char const* name, std::vector<json> const& lists) {
      json schema;
      json::json_pointer const knobs("/properties/configs/items/properties");
      for (std::size_t at = 0; at < lists.size(); ++at)
        schema[knobs][std::to_string(at)]["enum"] = lists[at];
      stand_in const host({{200, completion()}});
      connect_service(name, host.options).ask({"hello", to_text(schema)}, {});
      json const body = json::parse(host.server.seen().at(0).body);
      std::string kept;
      for (auto const& knob : body["response_format"]["json_schema"]["schema"][knobs].items()) {
        if (knob.value().contains("enum")) kept += knob.key();
      }
      return kept;
    };
    auto const list = [](std::size_t count, std::size_t letters = 1) {
      return json(std::vector(count, std::string(letters, 'x')));
    };
    CHECK(lists_sent("openai-chat/m", {list(600), list(398), list(2)}) == "012");
    CHECK(lists_sent("openai-chat/m", {list(600), list(399), list(2)}) == "12");
    CHECK(lists_sent("openai-chat/m", {list(251, 60), list(250, 60), list(2, 60'000)}) == "1");
    CHECK(lists_sent("local/m", {list(600), list(600)}) == "01");
  }

  TEST_CASE("a long wait is kept to, by the next request too") {
    stand_in host({{429, "", {{"retry-after", "300"}}}});
    std::vector<double> waits;
    host.options.http.retries = 1;
    host.options.http.sleep = [&](double seconds) { waits.push_back(seconds); };
    CHECK_THROWS_AS(std::ignore = host.ask("openai-chat"), provider_lost);
    CHECK(waits.empty());
    auto const source = connect_service("anthropic/m", host.options);
    CHECK_THROWS_AS(source.ask(greeting, {}), http_error);
    CHECK(waits == std::vector{300.0});
    CHECK_THROWS_AS(source.ask(greeting, {}), http_error);
    CHECK(waits.size() == 3);
  }

  TEST_CASE("a key that comes back under status 200 is masked too") {
    stand_in host({{200, completion("stop", R"("content":"Zq7\/Xw9\/Kp3 or Gate+Way+Pass")")},
                   {200, R"({"choices":"Zq7\/Xw9\/K)"},
                   {200, R"({"detail":"Zq7\u002fXw9"})"}},
                  {{"VLLM_API_KEY", "Zq7/Xw9/Kp3"}});
    host.options.headers = {"X-Gateway: Gate+Way+Pass"};
    CHECK(host.ask("local").text == "*** or ***");
    CHECK(host.failure("local").ends_with(R"({"choices":"***)"));
    CHECK(host.failure("local").ends_with(R"({"detail":"***"})"));
  }

  TEST_CASE("an address, a key helper and a header each belong to one provider") {
    loopback const hosted(canned_list{{200, message()}});
    loopback const first(canned_list{{200, completion()}});
    loopback const second(canned_list{{200, completion()}});
    auto options =
        isolated({{"ANTHROPIC_API_KEY", "hosted-key"}, {"ANTHROPIC_BASE_URL", hosted.url()}});
    std::set<std::string> all{"anthropic/m", "local/a"};
    auto const ask_all = [&] {
      return error_of([&] {
        for (auto const& name : all) connect_service(name, options, all).ask(greeting, {});
      });
    };
    options.base_urls = {first.url()};
    CHECK(ask_all() == "no error");
    CHECK(hosted.seen().at(0).headers.at("x-api-key") == "hosted-key");
    options.key_helpers = {"echo helped"};
    CHECK_MENTIONS(ask_all(), "--key-helper does not say which of anthropic/m and local/a");
    options.key_helpers = {"anthropic=echo helped"};
    options.headers = {"X-Pass: a=b"};
    CHECK_MENTIONS(ask_all(), "--header does not say which");
    options.headers = {"Anthropic=X-Pass: a=b"};
    all.insert("local/b");
    options.base_urls = {"local/a=" + first.url(), "local/b=" + second.url()};
    CHECK(ask_all() == "no error");
    CHECK(hosted.seen().at(1).headers.at("x-api-key") == "helped");
    CHECK(hosted.seen().at(1).headers.at("x-pass") == "a=b");
    CHECK(second.seen().size() == 1);
    CHECK(first.seen().size() == 2);
    for (auto const& seen : first.seen()) {
      for (char const* name : {"x-api-key", "authorization", "x-pass"})
        CHECK_FALSE(seen.headers.contains(name));
    }
    options.base_urls = {"local/c=" + first.url()};
    CHECK_MENTIONS(ask_all(), "--base-url is for local/c");
    all = {"anthropic/m", "openai-chat/m"};
    options.base_urls = {first.url()};
    CHECK_MENTIONS(ask_all(), "write --base-url anthropic=");
  }

  // Readiness contacts nobody.
  TEST_CASE("only the command line lets a prompt leave the host, and never a key in clear") {
    auto const readiness = [](std::string const& name, model_options const& options) {
      return error_of(connect_service(name, options).require_ready);
    };
    for (auto const& [name, variable] : variables{{"anthropic/m", "ANTHROPIC_BASE_URL"},
                                                  {"vertex/m", "ANTHROPIC_VERTEX_BASE_URL"},
                                                  {"bedrock/m", "ANTHROPIC_BEDROCK_BASE_URL"},
                                                  {"openai-chat/m", "OPENAI_BASE_URL"},
                                                  {"openai-responses/m", "OPENAI_API_BASE"}}) {
      auto options_for = [set = keys, from = variable](char const* url, bool online) mutable {
        set[from] = url;
        auto options = isolated(set);
        options.online = online;
        return options;
      };
      CHECK_MENTIONS(readiness(name, options_for("https://gateway.test", false)),
                     "add --online to send the prompts to gateway.test");
      CHECK(readiness(name, options_for("https://gateway.test", true)) == "no error");
      CHECK_MENTIONS(readiness(name, options_for("http://gateway.test", true)), "unencrypted");
      CHECK(readiness(name, options_for("http://127.0.0.1:8080", false)) == "no error");
    }
    auto keyless = isolated({});
    keyless.base_urls = {"http://node.test:8080"};
    CHECK(readiness("local/m", keyless) == "no error");
    keyless.headers = {"X-Pass: word"};
    CHECK_MENTIONS(readiness("local/m", keyless), "unencrypted");
  }

  TEST_CASE("a failure that every request would meet is met once") {
    for (auto const& refusal : canned_list{{401},
                                           {403},
                                           {404},
                                           {429, R"({"error":{"code":"insufficient_quota"}})"},
                                           {200, R"({"error":{"type":"authentication_error"}})"}}) {
      stand_in const host({refusal});
      model_desk desk(host.options);
      auto const name = desk.enrol(claude::hosted);
      for (int const repetition : {1, 2}) {
        CHECK_THROWS_AS(desk.answer({name, "w", "f", repetition, greeting}), campaign_stopped);
      }
      CHECK(host.server.seen().size() == 1);
    }
  }

  TEST_CASE("every try that may be billed counts against the cap, in later sittings too") {
    auto const tries_under_cap = [](canned const& outcome) {
      loopback const server(canned_list{outcome});
      testing::temporary_folder const folder;
      auto options = isolated();
      options.base_urls = {server.url()};
      if (outcome.how == canned::manner::silent) options.http.timeout_seconds = 0.2;
      options.max_output_tokens = 1000;
      options.token_cap = 5000;  // Two tries, at their most.
      for (int const sitting : {1, 2}) {
        model_desk desk(options);
        question const asked{desk.enrol(claude::hosted), "w", "f", sitting, greeting};
        desk.expect(asked);
        desk.record_to(folder / "replies.jsonl");
        CHECK_THROWS_AS(desk.answer(asked), error);
      }
      return server.seen().size();
    };
    CHECK(tries_under_cap({.how = canned::manner::silent}) <= 2);
    CHECK(tries_under_cap({.how = canned::manner::dropped}) == 2);
    CHECK(tries_under_cap({504}) == 2);
    CHECK(tries_under_cap({429}) == 6);
  }

  TEST_CASE("ask takes no reply of other settings for its own") {
    stand_in const host({{200, message()}});
    ask_job job{host.folder / "prompts.jsonl", host.folder / "replies.jsonl", 1, host.options};
    question const asked{"anthropic/m", "w", "f", 1, greeting};
    publish(job.prompts, prompt_line(asked));
    auto const outcome = [&] { return error_of([&] { ask_prompts(job); }); };
    job.models.effort = "low";
    CHECK(outcome() == "no error");
    CHECK(outcome() == "no error");
    job.models.effort = "high";
    CHECK_MENTIONS(outcome(), "made with max_output_tokens=8192 effort=low");
    publish(job.replies, reply_line(key_of(asked), {"hi", "served"}) + '\n');
    CHECK_MENTIONS(outcome(), "state no settings");
    job.models.effort.clear();
    CHECK(outcome() == "no error");
    CHECK(host.server.seen().size() == 1);
  }

  // These only work out addresses: nothing is sent.
  TEST_CASE("addresses follow the environment and the base URL") {
    auto const url_of = [](auto plan, variables set, std::string const& base = "") {
      set.insert(keys.begin(), keys.end());
      auto options = isolated(set);
      if (!base.empty()) options.base_urls = {base};
      return plan("m", options).url;
    };
    using namespace routing;
    for (auto const* base :
         {"http://h/a", "http://h/a/", "http://h/a/v1/", "http://h/a/v1/messages"}) {
      CHECK(url_of(to_anthropic, {{"ANTHROPIC_BASE_URL", base}}) == "http://h/a/v1/messages");
    }
    CHECK(url_of(to_openai_chat, {}, "http://h/v2?x=1") == "http://h/v2/chat/completions?x=1");
    CHECK(url_of(to_bedrock, {}) ==
          "https://bedrock-runtime.us-east-1.amazonaws.com/model/m/invoke");
    CHECK_MENTIONS(url_of(to_vertex, {}), "//aiplatform.googleapis.com/v1/");
    CHECK_MENTIONS(url_of(to_vertex, {{"CLOUD_ML_REGION", "eu"}}),
                   "//aiplatform.eu.rep.googleapis");
    CHECK_MENTIONS(url_of(to_vertex, {{"CLOUD_ML_REGION", "us-east5"}}), "//us-east5-aiplatform.");
    CHECK_MENTIONS(error_of([&] { url_of(to_bedrock, {{"AWS_REGION", "x.test/"}}); }), "a region");
  }

  TEST_CASE("what is missing is named before anything is sent") {
    auto const readiness = [](model_options const& options) {
      return error_of([&] {
        model_desk desk(options);
        desk.expect({desk.enrol(claude::hosted), "w", "f", 1, greeting});
        desk.require_ready();
      });
    };
    auto options = isolated({});
    CHECK_MENTIONS(readiness(options), "set ANTHROPIC_API_KEY");
    CHECK_MENTIONS(readiness(options), "--replies");
    options = isolated();
    CHECK_MENTIONS(readiness(options), "add --online");
    options.online = true;
    CHECK(readiness(options) == "no error");
    options.provider = "antropic";
    CHECK_MENTIONS(readiness(options), "one of: anthropic vertex");
    options.provider = "local";
    CHECK_MENTIONS(readiness(options), "needs --model");
    options.model = "m";
    CHECK_MENTIONS(readiness(options), "add --base-url");
  }

  TEST_CASE("a key helper is run once, and again after a refusal") {
    stand_in host({{200, message()}, {401}, {200, message()}, {401}});
    auto const count = (host.folder / "count").string();
    host.options.key_helpers = {fmt::format("echo >>'{0}'; echo key-$(wc -l <'{0}')", count)};
    auto const source = connect_service("anthropic/m", host.options);
    source.ask(greeting, {});
    CHECK(host.header("x-api-key") == "key-1");
    source.ask(greeting, {});
    CHECK(host.header("x-api-key") == "key-2");
    CHECK_MENTIONS(error_of([&] { source.ask(greeting, {}); }), "HTTP 401");
    CHECK(host.server.seen().size() == 5);
    host.options.key_helpers = {"echo hidden; false"};
    CHECK(host.failure("anthropic") ==
          "the key helper failed; run its command yourself to see why");
    for (auto const* command : {"true", "echo a; echo b", "yes 2>/dev/null"}) {
      host.options.key_helpers = {command};
      CHECK_MENTIONS(host.failure("anthropic"), "the key alone");
    }
  }

  TEST_CASE("Bedrock requests are signed") {
    http_request request{"https://localhost/model/m-v1:0/invoke", "{}"};
    sign_for_bedrock(request, {"id", "test", "", "us-east-1"}, 1767323045);
    CHECK(request.headers["Authorization"] ==
          "AWS4-HMAC-SHA256 Credential=id/20260102/us-east-1/bedrock/aws4_request, "
          "SignedHeaders=host;x-amz-date, "
          "Signature=ad1f64b0e9eda2b4c013f13d55505524e9ade927cc5e0d537e80bb256e6801a0");

    aws_identity const who{"id", "secret", "session", "eu-west-1"};
    stand_in const host({{200, message()}}, {{"AWS_ACCESS_KEY_ID", who.key_id},
                                             {"AWS_SECRET_ACCESS_KEY", who.secret},
                                             {"AWS_SESSION_TOKEN", who.session_token},
                                             {"AWS_DEFAULT_REGION", who.region}});
    CHECK(host.ask("bedrock").text == "hi");
    auto const seen = host.server.seen().at(0);
    std::tm date{};
    REQUIRE(::strptime(host.header("x-amz-date").c_str(), "%Y%m%dT%H%M%SZ", &date) != nullptr);
    http_request arrived{"https://" + host.header("host") + seen.line.substr(5), seen.body};
    sign_for_bedrock(arrived, who, ::timegm(&date));
    CHECK(host.header("authorization") == arrived.headers["Authorization"]);
    CHECK(host.header("x-amz-security-token") == "session");
  }

  TEST_CASE("a Google credentials file is traded for a token") {
    testing::temporary_folder const folder;
    loopback const issuer(canned_list{{200, R"({"access_token":"granted","expires_in":"3599"})"}});
    stand_in const host({{200, message()}},
                        {{"ANTHROPIC_VERTEX_PROJECT_ID", "p"}, {"CLOUDSDK_CONFIG", folder.path()}});
    auto const form_for = [&](json file) {
      file["token_uri"] = issuer.url();
      publish(folder / "application_default_credentials.json", to_text(file));
      auto const source = connect_service("vertex/m", host.options);
      source.ask(greeting, {});
      source.ask(greeting, {});
      CHECK(host.header("authorization") == "Bearer granted");
      CHECK(issuer.seen().back().headers["content-type"] == "application/x-www-form-urlencoded");
      return issuer.seen().back().body;
    };
    CHECK(form_for({{"type", "authorized_user"},
                    {"client_id", "i"},
                    {"client_secret", "s"},
                    {"refresh_token", "1//r"}}) ==
          "grant_type=refresh_token&client_id=i&client_secret=s&refresh_token=1%2F%2Fr");

    testing::openssl_owner<EVP_PKEY> const key(EVP_RSA_gen(1024), EVP_PKEY_free);
    testing::openssl_owner<BIO> const pem(BIO_new(BIO_s_mem()), BIO_free_all);
    PEM_write_bio_PrivateKey(pem.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr);
    char* letters = nullptr;
    auto const size = BIO_get_mem_data(pem.get(), &letters);
    auto const form = form_for({{"type", "service_account"},
                                {"client_email", "a@b"},
                                {"private_key_id", "k"},
                                {"private_key", std::string(letters, size)}});
    auto const token = form.substr(form.rfind('=') + 1);
    auto const payload = token.substr(0, token.rfind('.'));
    auto const signature = from_base64url(token.substr(payload.size() + 1));
    auto const claims = json::parse(from_base64url(payload.substr(payload.find('.') + 1)));
    CHECK(claims["iss"] == "a@b");
    CHECK(claims["exp"] == claims["iat"].get<long long>() + 3600);
    testing::openssl_owner<EVP_MD_CTX> const verifier(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    EVP_DigestVerifyInit(verifier.get(), nullptr, EVP_sha256(), nullptr, key.get());
    CHECK(EVP_DigestVerify(verifier.get(), reinterpret_cast<unsigned char const*>(signature.data()),
                           signature.size(), reinterpret_cast<unsigned char const*>(payload.data()),
                           payload.size()) == 1);
    CHECK(issuer.seen().size() == 2);
    CHECK_MENTIONS(error_of([&] { form_for({{"type", "external_account"}}); }), "--key-helper");
  }

  TEST_CASE("ask goes past a failure, stops at the cap, and asks nothing twice") {
    stand_in const host({{200, message()},
                         {400, "too long"},
                         {200, message("max_tokens")},
                         {200, message()},
                         {401}});
    ask_job job{host.folder / "prompts.jsonl", host.folder / "replies.jsonl", 1, host.options};
    auto const export_prompts = [&](int count) {
      std::string lines;
      for (int at = 1; at <= count; ++at)
        lines += prompt_line({"anthropic/m", "w", "f", at, greeting}) + "\r\n";
      publish(job.prompts, lines);
    };
    auto const failure = [&] { return error_of([&] { ask_prompts(job); }); };
    export_prompts(3);
    CHECK_MENTIONS(failure(), "too long. Every reply so far");
    job.models.token_cap = 30;
    CHECK_MENTIONS(failure(), "cap of 30 tokens: 26 are spent");
    job.models.token_cap = 0;
    CHECK_MENTIONS(ask_prompts(job), "all 3 prompts: 2 complete, 1 cut off, 0 refused");
    CHECK(host.server.seen().size() == 4);
    CHECK(read_file(job.replies).find("anthropic-key") == std::string::npos);
    export_prompts(50);
    CHECK_MENTIONS(failure(), "HTTP 401");
    CHECK(host.server.seen().size() == 5);
    job.replies = job.prompts;
    CHECK_MENTIONS(failure(), "not in the format \"tourney-reply\"");
    publish(job.prompts, "");
    CHECK_MENTIONS(failure(), "prompts.jsonl holds no prompts");
  }
}
