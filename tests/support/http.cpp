#include "tourney/support/http.hpp"

#include <doctest/doctest.h>

#include "helpers/errors.hpp"
#include "helpers/loopback.hpp"
#include "helpers/temporary_folder.hpp"
#include "tourney/support/masking.hpp"
#include "tourney/support/random.hpp"

using namespace tourney::detail;
using testing::canned;
using testing::error_of;
using testing::loopback;
using testing::only;

namespace {

using canned_replies = std::vector<canned>;

/// A client that notes its waits and does not sleep.
struct caller {
  caller() {
    options.variables = only();
    options.sleep = [this](double seconds) { waits.push_back(seconds); };
  }

  std::string post(std::string const& url, std::string const& key = "secret-key") {
    return error_of([&] { post_json({url, body, {{"Authorization", "Bearer " + key}}}, options); });
  }

  http_options options;
  std::vector<double> waits;
  std::string body = std::string(5000, 'x');
};

}  // namespace

TEST_SUITE("support") {
  TEST_CASE("a request arrives whole, and its response comes back") {
    loopback const server(canned_replies{{201, "made", {{"X-Thing", "1"}}}});
    auto const response = post_json({server.url() + "/a%2Fb:c?v=1", "{}"}, caller().options);
    CHECK(response.body == "made");
    CHECK(response.headers.at("x-thing") == "1");
    auto const seen = server.seen().at(0);
    CHECK(seen.line == "POST /a%2Fb:c?v=1");
    CHECK(seen.body == "{}");
    CHECK(seen.headers.at("content-type") == "application/json");
    CHECK(seen.headers.at("host") == server.authority());
  }

  TEST_CASE("only failures that may pass are tried again, and not for ever") {
    auto const tries = [](canned const& reply) {
      loopback const server(canned_replies{reply});
      CHECK(caller().post(server.url()) != "no error");
      return server.seen().size();
    };
    for (int const status : {408, 409, 429, 500, 503, 529}) CHECK(tries({status}) == 3);
    for (int const status : {400, 401, 403, 404, 413, 424}) CHECK(tries({status}) == 1);
    CHECK(tries({.how = canned::manner::dropped}) == 3);
    CHECK(tries({200, "{", {{"Content-Length", "90"}}}) == 3);
    CHECK(tries({400, "", {{"x-should-retry", "true"}}}) == 3);
    CHECK(tries({500, "", {{"x-should-retry", "false"}}}) == 1);
    CHECK(tries({429, R"({"error":{"type":"x","code":"insufficient_quota"}})"}) == 1);
    CHECK(tries({200, R"({"error":{"code":502,"message":"upstream"}})"}) == 3);
    CHECK(tries({200, R"({"type":"error","error":{"type":"overloaded_error"}})"}) == 3);
    CHECK(tries({200, R"({"error":"no such model"})"}) == 1);
    CHECK(tries({307, "", {{"Location", "/elsewhere"}}}) == 1);
  }

  TEST_CASE("waits follow the server's hints, or back off") {
    loopback const server(
        canned_replies{{429, "", {{"retry-after", "7"}}},
                       {429, "", {{"retry-after", "7"}, {"retry-after-ms", "250"}}},
                       {429, "", {{"retry-after", "90"}}},
                       {503, "", {{"retry-after", "Fri, 01 Jan 1999 00:00:00 GMT"}}},
                       {200},
                       {429, "", {{"retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"}}}});
    caller client;
    client.options.retries = 4;
    CHECK(client.post(server.url()) == "no error");
    REQUIRE(client.waits.size() == 4);
    CHECK(client.waits[0] == 7);
    CHECK(client.waits[1] == 0.25);
    CHECK(client.waits[2] == 90);
    CHECK((client.waits[3] >= 3 && client.waits[3] <= 4));
    CHECK_MENTIONS(client.post(server.url()), "s, and the limit is 600 s");
    CHECK(client.waits.size() == 4);
  }

  TEST_CASE("each server's error body is read, and no key is repeated") {
    auto const message = [](std::string const& body, http_headers const& headers = {}) {
      return caller().post(loopback(canned_replies{{400, body, headers}}).url());
    };
    CHECK_MENTIONS(message(R"({"type":"error","error":{"type":"bad","message":"why"}})",
                           {{"request-id", "req_1"}}),
                   "HTTP 400 bad: why (request req_1)");
    CHECK_MENTIONS(message(R"({"error":{"code":400,"type":"bad","message":"why"}})"), "bad: why");
    CHECK_MENTIONS(message(R"([{"error":{"code":400,"status":"BAD","message":"why"}}])"),
                   "BAD: why");
    CHECK_MENTIONS(message(R"({"Message":"why"})", {{"x-amzn-ErrorType", "Bad:x"}}), "Bad: why");
    CHECK_MENTIONS(message(R"({"error":"Unauthorized"})"), "400: Unauthorized");
    CHECK_MENTIONS(message("<p>\x1b[1mwrong key secret-key\n"), "400: <p> [1mwrong key *** ");
    CHECK(message(std::string(100000, '[')).size() < 600);
  }

  TEST_CASE("a key is masked in any escaped form, wherever the text breaks off") {
    std::string const key = "sk-Zq7/Xw9+Kp3/Vt5=Jm1/Hn8&Rb2";
    std::vector<std::string> const forms{"\\{0:c}",    "\\\\\\{0:c}", "\\u{0:04X}", "%{0:02x}",
                                         "%25{0:02X}", "&#{0:d};",    "&#x{0:x};"};
    for (auto const& form : forms) {
      std::string quoted;
      for (char const letter : key) {
        bool const plain = std::isalnum(letter) != 0;
        quoted += plain ? std::string(1, letter) : fmt::format(fmt::runtime(form), int{letter});
      }
      INFO(quoted);
      CHECK(masked("(" + quoted + ")", {key}) == "(***)");
      for (std::size_t size = quoted.find("Xw9"); size <= quoted.size(); ++size) {
        auto const shown = masked(quoted.substr(0, size), {key});
        for (char const* part : {"Zq7", "Xw9", "Kp3", "Vt5", "Jm1", "Hn8", "Rb2"}) {
          CHECK(shown.find(part) == std::string::npos);
        }
      }
    }
    CHECK(masked("100% \\n &#; \\", {key, "", "n"}) == "100% \\n &#; \\");
    CHECK(masked("none", {"none"}) == "***");
    CHECK(masked("none", {"none"}, "swizzle: none") == "none");

    loopback const server(
        canned_replies{{401, R"({"error":{"message":"bad key sk-Zq7\/Xw9+Kp3\/V)"},
                       {200, R"({"error":"bad key sk-Zq7\/Xw9"})"},
                       {400, "no key=Zq7Xw9Kp3"}});
    CHECK(caller()
              .post(server.url(), key)
              .ends_with("bad key ***; check the key and what it may use"));
    CHECK(caller().post(server.url(), key).ends_with("an error in its body: bad key ***"));
    CHECK(caller().post(server.url() + "/?key=Zq7Xw9Kp3").ends_with("no key=***"));
  }

  TEST_CASE("a bad URL or key is refused before anything is sent") {
    loopback const server(canned_replies{{}});
    CHECK_MENTIONS(caller().post(server.url(), "key\nX: y"), "Authorization header holds a line");
    CHECK_MENTIONS(caller().post(server.authority()), "must start with http");
    CHECK_MENTIONS(caller().post("http://a:b@" + server.authority()), "user name or password");
    CHECK_MENTIONS(error_of([] { parse_url("http://host:99999", "it"); }), "no valid port");
    CHECK_MENTIONS(error_of([] { parse_url("http://a.test#.localhost", "it"); }), "no valid host");
    CHECK(parse_url("HTTPS://[::1]:8443/a?b", "it").origin() == "https://[::1]:8443");
    CHECK(server.seen().empty());
  }

  TEST_CASE("an endless response is refused") {
    loopback const server(canned_replies{{200, std::string(65 << 20, ' ')}});
    CHECK_MENTIONS(caller().post(server.url()), "failed: its answer is over 64 MiB");
    loopback const boaster(canned_replies{{200, "{}", {{"Content-Length", "900000000000000"}}}});
    CHECK_MENTIONS(caller().post(boaster.url()), "failed");
  }

  TEST_CASE("TLS is verified, against a private CA if one is named") {
    testing::temporary_folder const folder;
    auto const identity = testing::make_identity(folder / "server.pem");
    auto const stranger = testing::make_identity(folder / "stranger.pem", "IP:127.0.0.2");
    loopback const server(canned_replies{{}}, {identity});
    loopback const misnamed(canned_replies{{}}, {stranger});
    caller client;
    CHECK_MENTIONS(client.post(server.url()), "failed: its TLS certificate is not trusted");
    client.options.ca_bundle = stranger;
    CHECK_MENTIONS(client.post(server.url()), "not trusted");
    CHECK_MENTIONS(client.post(misnamed.url()), "another host");
    client.options.ca_bundle = folder / "missing.pem";
    CHECK_MENTIONS(client.post(server.url()), "CA bundle could not be loaded");
    CHECK(server.seen().empty());
    CHECK(misnamed.seen().empty());
    client.options.ca_bundle.clear();
    client.options.variables = only({{"SSL_CERT_FILE", identity}});
    CHECK(client.post(server.url()) == "no error");
    CHECK(server.seen().at(0).body == client.body);

    loopback const guarded(canned_replies{{}}, {identity, stranger});
    CHECK_MENTIONS(client.post(guarded.url()), "failed");
    client.options.client_certificate = stranger;
    CHECK(client.post(guarded.url()) == "no error");
  }

  TEST_CASE("the time-out ends a TLS peer that is silent or slow") {
    testing::temporary_folder const folder;
    caller client;
    client.options.ca_bundle = testing::make_identity(folder / "server.pem");
    client.options.timeout_seconds = 0.2;
    client.options.retries = 1;
    for (auto const how : {canned::manner::silent, canned::manner::trickled}) {
      loopback const server(canned_replies{{.body = std::string(1000, ' '), .how = how}},
                            {client.options.ca_bundle});
      CHECK_MENTIONS(client.post(server.url()), "2 times: no answer came within");
    }
  }

  TEST_CASE("a proxy gets its password, and the origin does not") {
    testing::temporary_folder const folder;
    caller client;
    client.options.ca_bundle = testing::make_identity(folder / "server.pem", "DNS:origin.test");
    loopback const proxy(canned_replies{{}, {}, {407}},
                         {.identity = client.options.ca_bundle, .tunnels = true});
    client.options.variables = only({{"HTTPS_PROXY", "http://me:p%40ss@" + proxy.authority()}});
    CHECK(client.post("https://origin.test/v1") == "no error");
    auto const seen = proxy.seen();
    REQUIRE(seen.size() == 2);
    CHECK(seen[0].line == "CONNECT origin.test:443");
    CHECK(seen[0].headers.at("proxy-authorization") == "Basic bWU6cEBzcw==");
    CHECK_FALSE(seen[0].headers.contains("authorization"));
    CHECK(seen[1].line == "POST /v1");
    CHECK_FALSE(seen[1].headers.contains("proxy-authorization"));
    CHECK_MENTIONS(client.post("https://origin.test"), "through the proxy " + proxy.authority());
  }

  // Only the proxy is ever connected to, and it poses as the origin.
  TEST_CASE("no key leaves the host unencrypted") {
    loopback const proxy(canned_replies{{}});
    caller client;
    client.options.variables = only({{"http_proxy", proxy.authority()}});
    auto const outcome = [&](http_request const& request) {
      return error_of([&] { post_json(request, client.options); });
    };
    CHECK_MENTIONS(client.post("http://origin.test"), "would go to http://origin.test unencrypted");
    CHECK_MENTIONS(outcome({"http://origin.test/?api-key=abc", ""}), "unencrypted");
    CHECK_MENTIONS(outcome({.url = "http://origin.test", .body = "a", .secrets = {"a"}}),
                   "unencrypted");
    CHECK(proxy.seen().empty());
    CHECK(outcome({"http://origin.test/v1", "{}"}) == "no error");
    CHECK(proxy.seen().at(0).line == "POST http://origin.test/v1");
  }

  TEST_CASE("loopback never goes through a proxy") {
    loopback const proxy(canned_replies{{}});
    loopback const server(canned_replies{{}});
    caller client;
    client.options.variables = only({{"ALL_PROXY", proxy.authority()}});
    CHECK(client.post(server.url()) == "no error");
    CHECK(proxy.seen().empty());
    auto const is_direct = [&](std::string const& host) {
      return !proxy_for(parse_url("http://" + host + ":8080", "it"), client.options.variables);
    };
    for (char const* host : {"LOCALHOST", "localhost.", "model.localhost", "127.8.9.1", "127.1",
                             "0.0.0.0", "[::1]", "[0:0:0:0:0:0:0:1]", "[::ffff:127.0.0.1]"}) {
      CHECK(is_direct(host));
    }
    for (char const* host :
         {"localhost.test", "notlocalhost", "127.0.0.1.test", "192.0.2.1", "[2001:db8::1]"}) {
      CHECK_FALSE(is_direct(host));
    }
  }

  TEST_CASE("NO_PROXY exempts hosts and their subdomains") {
    auto const direct = [](std::string const& exempt) {
      return !proxy_for(parse_url("https://api.corp.test", "it"),
                        only({{"ALL_PROXY", "proxy.test:3128"}, {"NO_PROXY", exempt}}));
    };
    for (auto const* exempt :
         {"*", "a, .CORP.test", "corp.test", "*.corp.test", "api.corp.test:443"}) {
      CHECK(direct(exempt));
    }
    for (auto const* exempt : {"", ",.", "orp.test", "corp.test:80"}) CHECK_FALSE(direct(exempt));
  }

  TEST_CASE("percent-encoding round-trips any bytes") {
    tourney::random_stream random(3);
    for (int round = 0; round < 200; ++round) {
      std::string bytes(random.below(12), '\0');
      for (char& byte : bytes) byte = static_cast<char>(random.bits());
      CHECK(percent_decode(percent_encode(bytes)) == bytes);
    }
  }
}
