#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "tourney/retrieval/embedder.hpp"
#include "tourney/retrieval/source_tokens.hpp"
#include "tourney/support/random.hpp"
#include "tourney/support/text.hpp"

namespace tourney::detail {

/// The built-in embedder. It hashes five sets of features into one vector, so that a cosine is
/// close to the weighted mean of the five overlaps. Any change to it needs a new name.
class token_embedder final : public any_embedder {
 public:
  [[nodiscard]] std::string name() const override { return "tokens-1"; }
  [[nodiscard]] double threshold() const override { return 0.55; }

  [[nodiscard]] std::vector<float> embed(kernel_text const& kernel) const override {
    token_list const code = device_code(kernel.source);
    std::string const summary = plain_words(kernel.summary);
    std::string const family = plain_words(kernel.family);
    std::vector<float> sum(components);
    add(sum, 0.40F, phrases("structure", without_names(code), 6));
    add(sum, 0.25F, phrases("code", code, 3));
    add(sum, 0.20F, phrases("knob", {kernel.knobs.begin(), kernel.knobs.end()}, 1));
    add(sum, 0.10F, phrases("summary", source_tokens(summary), 1));
    add(sum, 0.05F, phrases("family", source_tokens(family), 1));
    return sum;
  }

 private:
  /// Collisions add noise of about 1 ÷ √components to a cosine.
  static constexpr std::size_t components = 1024;

  static std::string plain_words(std::string_view original) {
    std::string text = lower_case(original);
    for (char& letter : text) {
      if (!is_word_letter(letter) || letter == '_') letter = ' ';
    }
    return text;
  }

  /// The distinct runs of `length` tokens, hashed. An idiom counts once however often it is used.
  static std::vector<std::uint64_t> phrases(std::string_view kind, token_list const& tokens,
                                            std::size_t length) {
    std::vector<std::uint64_t> hashes;
    for (std::size_t start = 0; start + length <= tokens.size(); ++start) {
      std::uint64_t hash = hash_name(kind);
      for (std::size_t at = start; at < start + length; ++at) {
        hash = random_stream(hash ^ hash_name(tokens[at])).bits();
      }
      hashes.push_back(hash);
    }
    std::sort(hashes.begin(), hashes.end());
    hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
    return hashes;
  }

  static void add(std::vector<float>& sum, float weight, std::vector<std::uint64_t> const& hashes) {
    if (hashes.empty()) return;
    float const share = std::sqrt(weight / static_cast<float>(hashes.size()));
    for (auto const hash : hashes) sum[hash % components] += hash >> 63 != 0 ? share : -share;
  }
};

}  // namespace tourney::detail
