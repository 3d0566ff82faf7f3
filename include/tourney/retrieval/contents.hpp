#pragma once

// Slow to compile: include it from .ipp files only.

#include <cstddef>
#include <string>
#include <vector>

#include "tourney/retrieval/embedding.hpp"
#include "tourney/support/record.hpp"

namespace tourney::detail {

struct past_result {
  std::string values;  ///< A JSON array, in the order of the kernel's knobs.
  double us = 0;
  std::string origin;  ///< As in "landscape softmax-4096x1024.json.gz".

  bool operator==(past_result const&) const = default;
};

// clang-format off
/// One version of a family's kernel. A corpus keeps no source text.
struct past_kernel {
  BOOST_HANA_DEFINE_STRUCT(past_kernel,
    (std::string, family),
    (std::string, digest),       // Of all that was embedded, and of the dimensions' names.
    (std::string, source_hash),  // Empty if the source is unknown.
    (std::vector<std::string>, knobs),
    (std::vector<std::string>, dimensions),
    (detail::embedding, embedding));

  bool operator==(past_kernel const&) const = default;
};

struct past_workload {
  BOOST_HANA_DEFINE_STRUCT(past_workload,
    (std::string, id),
    (std::size_t, kernel),
    (std::vector<long long>, shape),  // In the order of the kernel's dimensions.
    (std::string, types),
    (std::string, gpu),
    (std::vector<past_result>, results));  // Fastest first.

  bool operator==(past_workload const&) const = default;
};
// clang-format on

/// All that one generation holds.
struct corpus_contents {
  std::string embedder;
  embedding probe;  ///< Of a fixed kernel: a server may run another model under the same name.
  std::vector<past_kernel> kernels{};
  std::vector<past_workload> workloads{};
  bool operator==(corpus_contents const&) const = default;

  [[nodiscard]] std::size_t records() const {
    std::size_t count = 0;
    for (auto const& entry : workloads) count += entry.results.size();
    return count;
  }
};

/// A generation whose signature has been verified.
struct generation {
  int number = 0;
  std::string digest;  ///< The SHA-256 of its file.
  corpus_contents contents;
};

}  // namespace tourney::detail
