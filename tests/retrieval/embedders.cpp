#include "tourney/retrieval/embedders.hpp"

#include <doctest/doctest.h>

#include <map>
#include <string>
#include <vector>

#include "helpers/errors.hpp"
#include "helpers/loopback.hpp"
#include "tourney/retrieval/corpus.hpp"
#include "tourney/retrieval/identity.hpp"
#include "tourney/support/files.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;
using testing::canned;
using testing::error_of;

bool related(kernel_text const& a, kernel_text const& b) {
  token_embedder const embeds;
  return embedding::of(embeds.embed(a)).cosine(embedding::of(embeds.embed(b))) >=
         embeds.threshold();
}

/// The project's own kernels. All get the same knobs, so that only their code keeps them apart.
std::vector<kernel_text> real_kernels() {
  std::vector<kernel_text> kernels;
  for (auto const& folder : fs::directory_iterator(TOURNEY_SOURCE_DIR "/kernels")) {
    if (auto const file = folder.path() / "kernel.cuh"; fs::exists(file)) {
      std::string const family = folder.path().filename();
      kernels.push_back({family, family, read_file(file), {"threads", "stages", "cluster"}});
    }
  }
  return kernels;
}

/// Answers in reverse order, with each input's counts of `letters` as its vector.
testing::loopback::handler counting(std::string const& letters) {
  return [letters](testing::seen_request const& request) {
    json const inputs = json::parse(request.body).at("input");
    json data = json::array();
    for (std::size_t index = inputs.size(); index-- > 0;) {
      auto const text = inputs[index].get<std::string>();
      if (text.empty() || text.size() > 510) return canned{400};
      json counts = json::array();
      for (char const letter : letters)
        counts.push_back(std::count(text.begin(), text.end(), letter));
      data.push_back({{"index", index}, {"embedding", counts}});
    }
    return canned{200, to_text({{"data", data}})};
  };
}

std::shared_ptr<any_embedder const> served_by(
    testing::loopback const& server, std::map<std::string, std::string> const& variables = {}) {
  return make_embedder("mini", server.url() + "/v1/", testing::only(variables));
}

}  // namespace

TEST_SUITE("retrieval") {
  TEST_CASE("real kernels of distinct families do not pass for each other") {
    auto const kernels = real_kernels();
    REQUIRE(kernels.size() >= 3);
    for (auto const& a : kernels) {
      for (auto const& b : kernels) {
        INFO(a.family, " and ", b.family);
        if (a.family < b.family) CHECK_FALSE(related(a, b));
      }
    }
  }

  TEST_CASE("a real kernel that is renamed or edited finds the original") {
    random_stream random(3);
    for (auto const& kernel : real_kernels()) {
      INFO(kernel.family);
      token_list const tokens = source_tokens(kernel.source);
      token_list const nameless = without_names(tokens);
      kernel_text renamed{"mine", "A fused step", "", kernel.knobs};
      kernel_text edited = renamed;
      for (std::size_t at = 0; at < tokens.size(); ++at) {
        renamed.source.append(nameless[at] == "_" ? " my_" : " ").append(tokens[at]);
        edited.source.append(" ").append(tokens[at]);
        if (tokens[at] == ";" && random.below(5) == 0) edited.source += " bias += 2 * extra[at];";
      }
      CHECK(related(kernel, renamed));
      CHECK(related(kernel, edited));
    }
  }

  TEST_CASE("a copy of an example with another kernel in it is a stranger") {
    kernel_text const example{"transpose",
                              "Transposes a matrix",
                              read_file(TOURNEY_SOURCE_DIR "/studies/examples/transpose.cuh"),
                              {"tile", "padded", "block_rows"}};
    kernel_text copy{"histogram", "Counts the values of a matrix", example.source, example.knobs};
    auto const start = copy.source.find("__global__");
    copy.source.replace(
        start, copy.source.find("\n}\n", start) - start,
        "__global__ void count(unsigned char const* in, unsigned* bins, int n) {"
        "  int i = blockIdx.x * blockDim.x + threadIdx.x;"
        "  while (i < n) { atomicAdd(&bins[in[i]], 1); i += gridDim.x * blockDim.x; }");
    CHECK_FALSE(related(example, copy));
  }

  TEST_CASE("device code is found in any text") {
    CHECK(
        device_code("int a; __device__ int f(T t = {}) { /* } */ g(); } int b; // __global__ c") ==
        source_tokens("int f(T t = {}) { g(); }"));
    CHECK(device_code("kernel void f() /* never closed") == source_tokens("kernel void f()"));
    CHECK(device_code("").empty());
  }

  TEST_CASE("the remote embedder cuts long code, and places vectors by their index") {
    testing::loopback const server(counting("xy"));
    std::string const source = std::string(20'000, 'x') + std::string(100, 'y');
    auto const vector =
        served_by(server, {{"OPENAI_API_KEY", "for OpenAI"}})->embed({"y", "", source, {}});
    REQUIRE(vector.size() == 4);
    CHECK(vector[1] == 1);
    CHECK(vector[3] / vector[2] == doctest::Approx(100.0 / 20'000));
    CHECK(served_by(server, {{"TOURNEY_EMBEDDING_KEY", "k"}})->embed({"x", "", "", {}}) ==
          std::vector<float>{1, 0, 0, 0});
    auto const seen = server.seen();
    CHECK(seen.front().line == "POST /v1/embeddings");
    CHECK(json::parse(seen.front().body).at("model") == "mini");
    CHECK_FALSE(seen.front().headers.contains("authorization"));
    CHECK(seen.back().headers.at("authorization") == "Bearer k");
  }

  TEST_CASE("a reply without a vector for each input is refused") {
    for (char const* body : {"", R"({"data":[]})", R"({"data":[{"index":1,"embedding":[1]}]})",
                             R"({"data":[{"index":0,"embedding":[[1]]}]})"}) {
      testing::loopback const server({canned{200, body}});
      CHECK_MENTIONS(error_of([&] { probe_with(*served_by(server)); }), "the embedding server");
    }
    CHECK_MENTIONS(error_of([] { make_embedder("mini", ""); }), "--embedding-url");
  }

  TEST_CASE("the remote embedder keeps its key from proxies, plain HTTP and messages") {
    testing::loopback const proxy({canned{}});
    testing::loopback const server(std::vector<canned>{
        {200, R"({"data":"Zq7\/Xw9\/Kp3)"}, {200, R"({"error":{"message":"no pooling"}})"}, {401}});
    std::map<std::string, std::string> const set{{"TOURNEY_EMBEDDING_KEY", "Zq7/Xw9/Kp3/Vt5"},
                                                 {"HTTP_PROXY", proxy.url()}};
    auto const embeds = served_by(server, set);
    CHECK_MENTIONS(error_of([&] { probe_with(*embeds); }), "last read: '\"***'");
    CHECK_MENTIONS(error_of([&] { probe_with(*embeds); }), "no pooling");
    CHECK_THROWS_AS(probe_with(*embeds), campaign_stopped);
    auto const distant = make_embedder("mini", "http://origin.test", testing::only(set));
    CHECK_MENTIONS(error_of([&] { probe_with(*distant); }), "unencrypted");
    CHECK(proxy.seen().empty());
  }

  TEST_CASE("a corpus refuses another embedder, and another model under the same name") {
    testing::loopback const server(counting("aeiou"));
    testing::loopback const swapped(counting("uoiea"));
    auto const embeds = served_by(server);
    generation const past{1, "", {embeds->name(), probe_with(*embeds)}};
    auto const opening = [&](std::shared_ptr<any_embedder const> const& other) {
      return error_of([&] { indexed_corpus const opened(past, other, {}); });
    };
    CHECK(opening(embeds) == "no error");
    CHECK_MENTIONS(opening(make_embedder("", "")), R"("model mini", not "tokens-1")");
    CHECK_MENTIONS(opening(served_by(swapped)), "gives other vectors");
  }
}
