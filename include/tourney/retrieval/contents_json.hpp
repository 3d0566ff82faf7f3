#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "tourney/retrieval/contents.hpp"
#include "tourney/retrieval/signing.hpp"
#include "tourney/support/json.hpp"

namespace tourney::detail {

inline constexpr file_format generation_format{"tourney corpus generation", 1};

inline json past_kernel_json(past_kernel const& kernel) {
  return {{"family", kernel.family},           {"digest", kernel.digest},
          {"source_hash", kernel.source_hash}, {"knobs", kernel.knobs},
          {"dimensions", kernel.dimensions},   {"embedding", to_hex(kernel.vector.bytes())}};
}

inline json past_workload_json(past_workload const& entry) {
  json results = json::array();
  for (auto const& result : entry.results) {
    results.push_back(json::array({result.us, json::parse(result.values), result.origin}));
  }
  return {{"id", entry.id},       {"kernel", entry.kernel}, {"shape", entry.extents},
          {"types", entry.types}, {"gpu", entry.gpu},       {"results", std::move(results)}};
}

/// JSON Lines: a header, the kernels, then the workloads. The header has the generation's number,
/// so that a signed file cannot pass for another generation.
inline std::string generation_text(corpus_contents const& contents, int number) {
  json header = generation_format.header();
  header.update({{"generation", number},
                 {"embedder", contents.embedder},
                 {"kernels", contents.kernels.size()},
                 {"probe", to_hex(contents.probe.bytes())}});
  std::string text = to_text(header) + '\n';
  for (auto const& kernel : contents.kernels) text += to_text(past_kernel_json(kernel)) + '\n';
  for (auto const& entry : contents.workloads) text += to_text(past_workload_json(entry)) + '\n';
  return text;
}

inline past_kernel read_past_kernel(json const& object, std::string const& origin) {
  return {.digest = object.at("digest"),
          .family = object.at("family"),
          .source_hash = object.at("source_hash"),
          .knobs = object.at("knobs").get<std::vector<std::string>>(),
          .dimensions = object.at("dimensions").get<std::vector<std::string>>(),
          .vector = embedding(from_hex(object.at("embedding"), origin))};
}

inline past_workload read_past_workload(json const& object, std::vector<past_kernel> const& kernels,
                                        std::string const& origin) {
  past_workload entry{.id = object.at("id"),
                      .kernel = object.at("kernel"),
                      .extents = object.at("shape").get<std::vector<long long>>(),
                      .types = object.at("types"),
                      .gpu = object.at("gpu")};
  auto const require = [&](bool fits) {
    if (!fits) throw error(origin + " is damaged: it does not fit the kernel that it names");
  };
  require(entry.kernel < kernels.size());
  require(entry.extents.size() == kernels[entry.kernel].dimensions.size());
  for (auto const& result : object.at("results")) {
    json const& values = result.at(1);
    require(values.is_array() && values.size() == kernels[entry.kernel].knobs.size());
    entry.results.push_back({to_text(values), result.at(0), result.at(2)});
  }
  require(!entry.results.empty());
  return entry;
}

inline corpus_contents read_contents(std::string_view text, int number, std::string const& file) {
  std::size_t line = 0;
  std::string origin;
  auto const next = [&](auto const& decode) {
    origin = fmt::format("{}, line {},", file, ++line);
    std::size_t const end = std::min(text.find('\n'), text.size());
    json const object = parse_json(text.substr(0, end), origin);
    text.remove_prefix(std::min(end + 1, text.size()));
    decoding(origin, [&] { decode(object); });
  };
  corpus_contents contents;
  std::size_t kernels = 0;
  next([&](json const& header) {
    generation_format.require(header, file);
    if (header.at("generation") != number) {
      throw error(fmt::format("{} holds generation {}; restore generation {} from a copy", file,
                              to_text(header.at("generation")), number));
    }
    header.at("embedder").get_to(contents.embedder);
    header.at("kernels").get_to(kernels);
    contents.probe = embedding(from_hex(header.at("probe"), origin));
  });
  while (contents.kernels.size() < kernels) {
    next([&](json const& object) { contents.kernels.push_back(read_past_kernel(object, origin)); });
  }
  while (!text.empty()) {
    next([&](json const& object) {
      contents.workloads.push_back(read_past_workload(object, contents.kernels, origin));
    });
  }
  return contents;
}

}  // namespace tourney::detail
