#pragma once

// Slow to compile: include it from .ipp files only.

#include <string>
#include <string_view>

#include "tourney/records/file_format.hpp"
#include "tourney/retrieval/contents.hpp"
#include "tourney/retrieval/signing.hpp"

namespace tourney::detail {

inline constexpr file_format generation_format{"tourney corpus generation"};

template <>
struct codec<embedding> {
  static json write(embedding const& vector) { return to_hex(vector.bytes()); }
  static void read(json const& stored, embedding& vector) { vector = embedding(from_hex(stored)); }
};

/// A list, since a corpus may hold millions.
template <>
struct codec<past_result> {
  static json write(past_result const& result) {
    return json::array({result.us, json::parse(result.values), result.origin});
  }

  static void read(json const& stored, past_result& result) {
    result = {to_text(stored.at(1)), stored.at(0), stored.at(2)};
  }
};

/// It has the generation's number, so that a signed file cannot pass for another generation.
struct generation_header {
  BOOST_HANA_DEFINE_STRUCT(generation_header, (int, generation), (std::string, embedder),
                           (std::size_t, kernels), (embedding, probe));
};

/// JSON Lines: a header, the kernels, then the workloads.
inline std::string generation_text(corpus_contents const& contents, int number) {
  generation_header const header{number, contents.embedder, contents.kernels.size(),
                                 contents.probe};
  std::string text = to_text(generation_format.write(header)) + '\n';
  for (auto const& kernel : contents.kernels) text += to_text(encode(kernel)) + '\n';
  for (auto const& entry : contents.workloads) text += to_text(encode(entry)) + '\n';
  return text;
}

inline past_workload read_past_workload(json const& object,
                                        std::vector<past_kernel> const& kernels) {
  auto entry = decode<past_workload>(object);
  auto const require = [](bool fits) {
    if (!fits) throw damaged_value("it does not fit the kernel that it names");
  };
  require(entry.kernel < kernels.size() && !entry.results.empty());
  require(entry.shape.size() == kernels[entry.kernel].dimensions.size());
  for (auto const& result : object["results"]) {
    require(result[1].is_array() && result[1].size() == kernels[entry.kernel].knobs.size());
  }
  return entry;
}

inline corpus_contents read_contents(std::string_view text, int number, std::string const& file) {
  std::size_t line = 0;
  auto const next = [&](auto const& read) {
    std::string const origin = fmt::format("{}, line {},", file, ++line);
    std::size_t const end = std::min(text.find('\n'), text.size());
    json const object = parse_json(text.substr(0, end), origin);
    text.remove_prefix(std::min(end + 1, text.size()));
    return decoding(origin, [&] { return read(object); });
  };

  auto const header = next(
      [&](json const& object) { return generation_format.read<generation_header>(object, file); });
  if (header.generation != number) {
    throw error(fmt::format("{} holds generation {}; restore generation {} from a copy", file,
                            header.generation, number));
  }
  corpus_contents contents{header.embedder, header.probe};
  while (contents.kernels.size() < header.kernels)
    contents.kernels.push_back(next(decode<past_kernel>));
  while (!text.empty()) {
    contents.workloads.push_back(
        next([&](json const& object) { return read_past_workload(object, contents.kernels); }));
  }
  return contents;
}

}  // namespace tourney::detail
