#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace tourney::detail {

using token_list = std::vector<std::string_view>;

constexpr bool is_word_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_';
}

/// Words and single marks, without comments and layout.
inline token_list source_tokens(std::string_view text) {
  token_list tokens;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with("//")) {
      length = text.find('\n');
    } else if (text.starts_with("/*")) {
      length = std::min(text.find("*/", 2), text.size()) + 2;
    } else if (static_cast<unsigned char>(text[0]) > ' ') {
      while (is_word_letter(text[0]) && length < text.size() && is_word_letter(text[length])) {
        ++length;
      }
      tokens.push_back(text.substr(0, length));
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return tokens;
}

/// The `__global__` and `__device__` definitions, or the whole of a source that marks none. What
/// surrounds them is much the same in every family, and would make strangers look related.
inline token_list device_code(std::string_view source) {
  token_list const tokens = source_tokens(source);
  token_list kept;
  bool inside = false;
  int depth = 0;
  for (auto const token : tokens) {
    if (!inside) {
      inside = token == "__global__" || token == "__device__";
      depth = 0;
      continue;
    }
    kept.push_back(token);
    if (token == "(" || token == "{") ++depth;
    if (token == ")" || token == "}") --depth;
    inside = depth > 0 || (token != "}" && token != ";");
  }
  return kept.empty() ? tokens : kept;
}

/// The same code with every name that its author chose, and every number, made alike.
inline token_list without_names(token_list tokens) {
  static token_list const vocabulary = source_tokens(
      "asm auto bool break case char const constexpr continue do double else float for if int long "
      "pragma return short sizeof switch unsigned using void volatile while "
      "blockDim blockIdx gridDim threadIdx");
  for (auto& token : tokens) {
    bool const fixed = !is_word_letter(token[0]) || token.starts_with("__") ||
                       std::find(vocabulary.begin(), vocabulary.end(), token) != vocabulary.end();
    if (!fixed) token = token[0] <= '9' ? "0" : "_";
  }
  return tokens;
}

}  // namespace tourney::detail
