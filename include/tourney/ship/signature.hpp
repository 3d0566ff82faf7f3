#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tourney/family/id_pattern.hpp"
#include "tourney/family/layout.hpp"
#include "tourney/support/error.hpp"

namespace tourney::detail {

/// What a call of a family takes, and how its tensors' axes follow its shape.
struct call_signature {
  /// With neither member, it follows the shape in some other way.
  struct axis {
    std::optional<std::size_t> dimension;
    std::optional<long long> constant;
  };
  struct source {
    std::size_t tensor;
    std::size_t axis;
  };

  std::vector<declared_tensor> tensors;
  std::vector<std::vector<axis>> axes;  ///< By tensor.
  /// By dimension: where it can be read from a tensor that the caller gives.
  std::vector<std::optional<source>> sources;
};

using layout_function = std::function<tensor_layout(extents const&)>;
using layout_samples = std::vector<std::pair<extents, std::vector<declared_tensor>>>;

/// On the tuned shapes, and with each size of the first changed alone.
inline layout_samples sample_layouts(id_pattern const& pattern, layout_function const& layout_of,
                                     std::span<extents const> tuned) {
  layout_samples samples;
  for (auto const& size : tuned) samples.emplace_back(size, layout_of(size).tensors);
  for (std::size_t at = 0; at < pattern.dimensions(); ++at) {
    if (!pattern.range(at).is_size()) continue;
    long long const own = std::min(tuned[0][at], pattern.range(at).most / 4);
    for (long long const other : {2 * own + 1, 2 * own, own / 2, own + 4096}) {
      extents size = tuned[0];
      size[at] = std::clamp(other, 1LL, pattern.range(at).most);
      try {
        samples.emplace_back(size, layout_of(size).tensors);
      } catch (error const&) {  // NOLINT(bugprone-empty-catch): `declare` may refuse a size.
      }
    }
  }
  return samples;
}

inline call_signature::axis axis_in(layout_samples const& samples, id_pattern const& pattern,
                                    std::size_t tensor, std::size_t axis) {
  auto const is_always = [&](auto const& value_on) {
    return std::all_of(samples.begin(), samples.end(), [&](auto const& sample) {
      return sample.second[tensor].extents[axis] == value_on(sample.first);
    });
  };
  for (std::size_t at = 0; at < pattern.dimensions(); ++at) {
    if (pattern.range(at).is_size() && is_always([&](extents const& size) { return size[at]; }))
      return {at, {}};
  }
  long long const first = samples[0].second[tensor].extents[axis];
  if (is_always([&](extents const& /*size*/) { return first; })) return {{}, first};
  return {};
}

/// Found by trial, since `declare` is code. A wrong guess cannot give a wrong result: each call
/// compares its tensors with what `declare` asks for on its own shape.
inline call_signature signature_of(id_pattern const& pattern, layout_function const& layout_of,
                                   std::span<extents const> tuned) {
  auto const samples = sample_layouts(pattern, layout_of, tuned);
  call_signature found{samples[0].second, {}, {}};
  auto const is_same = [](declared_tensor const& a, declared_tensor const& b) {
    return a.name == b.name && a.use == b.use && a.type == b.type &&
           a.extents.size() == b.extents.size();
  };
  for (auto const& [size, tensors] : samples) {
    if (!std::equal(tensors.begin(), tensors.end(), found.tensors.begin(), found.tensors.end(),
                    is_same))
      throw error("its declare gives different tensors on different shapes");
  }
  found.sources.resize(pattern.dimensions());
  for (std::size_t tensor = 0; tensor < found.tensors.size(); ++tensor) {
    auto& axes = found.axes.emplace_back();
    for (std::size_t axis = 0; axis < found.tensors[tensor].extents.size(); ++axis) {
      auto const dimension = axes.emplace_back(axis_in(samples, pattern, tensor, axis)).dimension;
      if (dimension && found.tensors[tensor].use != role::output && !found.sources[*dimension])
        found.sources[*dimension] = {tensor, axis};
    }
  }
  return found;
}

}  // namespace tourney::detail
