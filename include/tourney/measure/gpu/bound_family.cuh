#pragma once

#include <functional>
#include <span>
#include <string>

#include "tourney/family/compiled.cuh"
#include "tourney/family/describe.hpp"
#include "tourney/family/layout.cuh"
#include "tourney/measure/gpu/problem.cuh"

namespace tourney::detail {

/// A family on one shape and its tensors, without its type.
struct bound_family {
  /// `entry` is what the variant's module exports, if it was compiled on demand.
  std::function<launcher(std::span<level const>, void const* entry, scratch&)> prepare;
  std::string peer_name;
  std::function<launcher(scratch&)> prepare_peer;
  std::vector<std::string> hard_inputs;
  bool has_prepare = false;
  std::function<std::string()> compare{};  ///< The family's own, if it has one.
  bool own_inputs = true;  ///< Otherwise another tuner's file chose them, and some may go unused.
};

/// Reads and writes `bytes` in all.
inline launcher device_copy(std::size_t bytes, scratch& memory) {
  auto const* const from = memory.take<char>(bytes / 2);
  auto* const to = memory.take<char>(bytes / 2);
  return [=](cudaStream_t stream) {
    check_cuda(cudaMemcpyAsync(to, from, bytes / 2, cudaMemcpyDeviceToDevice, stream), "copying");
  };
}

template <class Tag>
prepare_function<Tag> variant_ahead(typename family<Tag>::variant const& wanted) {
  static auto const all = compile_variants<Tag>();
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (all[at] != nullptr && tables<Tag>::same_variant(variants_of<Tag>.items[at], wanted))
      return all[at];
  }
  throw error("TOURNEY_VARIANT_LIMIT left this variant out of the program");
}

template <class Tag>
any_family erase_gpu_family(std::vector<bool> built = {}) {
  any_family kind = erase_family<Tag>(std::move(built));
  kind.layout = [](extents const& size) {
    return layout_from(compile_checks<Tag>().declare, shape_of<Tag>(size));
  };
  return kind;
}

/// Fills `data` with the workload's inputs and true results.
template <class Tag, bool OnDemand>
bound_family bind_family(std::string const& workload_id, problem& data) {
  auto const size = parse_shape<Tag>(workload_id);
  auto const code = compile_checks<Tag>();
  data.allow_files(data_files_of<Tag>(size));
  auto const buffers = code.declare(size, data);
  data.seal_inputs(family<Tag>::tolerance, code.compare != nullptr);
  code.reference(size, buffers, data);
  data.seal_results();

  bound_family bound{
      [size, buffers](std::span<level const> levels, [[maybe_unused]] void const* entry,
                      [[maybe_unused]] scratch& memory) {
        auto const chosen = setting_at<Tag>(levels);
        if constexpr (from_file<Tag>) {
          return prepare_loaded<Tag>(size, chosen, chosen, buffers,
                                     *static_cast<loaded_kernel const*>(entry));
        } else if constexpr (OnDemand) {
          return (*static_cast<prepare_function<Tag> const*>(entry))(size, chosen, buffers, memory);
        } else {
          return variant_ahead<Tag>(chosen)(size, chosen, buffers, memory);
        }
      },
      "device copy",
      [bytes = data.total_bytes()](scratch& memory) { return device_copy(bytes, memory); },
      code.hard_inputs, code.has_prepare};
  if (code.compare != nullptr) {
    bound.compare = [size, buffers, compare = code.compare, &data] {
      return compare(size, buffers, data);
    };
  }
  if constexpr (requires { peer<Tag>::name; }) {
    bound.peer_name = peer<Tag>::name;
    bound.prepare_peer = [size, buffers](scratch& memory) {
      return peer<Tag>::prepare(size, buffers, memory);
    };
  }
  return bound;
}

}  // namespace tourney::detail
