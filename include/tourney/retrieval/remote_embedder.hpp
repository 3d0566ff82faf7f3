#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tourney/retrieval/embedder.hpp"
#include "tourney/retrieval/source_tokens.hpp"
#include "tourney/search/run.hpp"
#include "tourney/support/http.hpp"
#include "tourney/support/json.hpp"
#include "tourney/support/masking.hpp"

namespace tourney::detail {

/// Asks an OpenAI-compatible server. A kernel's vector has two halves of equal weight: one for what
/// it says of itself, and one for its device code.
class remote_embedder final : public any_embedder {
 public:
  /// `base_url` is as in "http://127.0.0.1:8080/v1".
  remote_embedder(std::string model, std::string base_url, environment const& variables)
      : model_(std::move(model)),
        url_(std::move(base_url)),
        transport_{.timeout_seconds = 60, .variables = variables} {
    if (url_.ends_with('/')) url_.pop_back();
    url_ += url_.ends_with("/v1") ? "/embeddings" : "/v1/embeddings";
    key_ = variables.first_of({"TOURNEY_EMBEDDING_KEY"});
    // OpenAI's key goes to OpenAI only.
    if (key_.empty() && url_.starts_with("https://api.openai.com/")) {
      key_ = variables.first_of({"OPENAI_API_KEY"});
    }
  }

  [[nodiscard]] std::string name() const override { return "model " + model_; }
  [[nodiscard]] double threshold() const override { return 0.85; }

  [[nodiscard]] std::vector<float> embed(kernel_text const& kernel) const override {
    std::vector<float> both = direction_of(fmt::format(
        "{}: {}. Knobs: {}", kernel.family, kernel.summary, fmt::join(kernel.knobs, ", ")));
    std::vector<float> code =
        direction_of(fmt::format("{}", fmt::join(device_code(kernel.source), " ")));
    code.resize(both.size());  // Without a source, this half is zero.
    both.insert(both.end(), code.begin(), code.end());
    return both;
  }

 private:
  /// Small models refuse more than 512 tokens, and a token has at least one byte.
  static constexpr std::size_t piece_bytes = 500;
  static constexpr std::size_t pieces_per_request = 32;

  static void normalise(std::vector<float>& components) {
    double const length = std::sqrt(
        std::inner_product(components.begin(), components.end(), components.begin(), 0.0));
    for (float& value : components) value = length > 0 ? static_cast<float>(value / length) : 0;
  }

  /// The mean of the pieces' vectors, at unit length. Empty for empty text.
  [[nodiscard]] std::vector<float> direction_of(std::string_view text) const {
    std::vector<float> sum;
    while (!text.empty()) {
      std::vector<std::string_view> pieces;
      while (!text.empty() && pieces.size() < pieces_per_request) {
        pieces.push_back(text.substr(0, piece_bytes));
        text.remove_prefix(pieces.back().size());
      }
      auto const vectors = ask(pieces);
      for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
        if (sum.empty()) sum.resize(vectors[piece].size());
        require(!sum.empty() && vectors[piece].size() == sum.size());
        auto const weight = static_cast<float>(pieces[piece].size());
        for (std::size_t at = 0; at < sum.size(); ++at) sum[at] += weight * vectors[piece][at];
      }
    }
    normalise(sum);
    return sum;
  }

  [[nodiscard]] std::vector<std::vector<float>> ask(
      std::vector<std::string_view> const& pieces) const {
    http_request request{
        .url = url_,
        .body = to_text({{"model", model_}, {"input", pieces}, {"encoding_format", "float"}})};
    if (!key_.empty()) request.headers = {{"Authorization", "Bearer " + key_}};
    try {
      return vectors_in(post_json(request, transport_).body, pieces.size());
    } catch (http_error const& failure) {
      if (failure.lasting) throw campaign_stopped(failure.what());
      throw;
    } catch (error const& failure) {
      throw error(masked(failure.what(), {key_}));  // A parser quotes the reply.
    }
  }

  static std::vector<std::vector<float>> vectors_in(std::string const& body, std::size_t count) {
    std::string const origin = "the embedding server's reply";
    json const reply = parse_json(body, origin);
    std::vector<std::vector<float>> vectors(count);
    decoding(origin, [&] {
      for (auto const& item : reply.at("data")) {
        auto const index = item.at("index").get<std::size_t>();
        require(index < vectors.size());
        item.at("embedding").get_to(vectors[index]);
        normalise(vectors[index]);
      }
    });
    return vectors;
  }

  static void require(bool sound) {
    if (sound) return;
    throw error(
        "the embedding server did not give one vector, all of one size, for each input; "
        "check that it serves an embedding model with pooling");
  }

  std::string model_;
  std::string url_;
  std::string key_;
  http_options transport_;
};

}  // namespace tourney::detail
