#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tourney/family/choice.hpp"
#include "tourney/family/layout.cuh"
#include "tourney/family/shipped_workspace.cuh"
#include "tourney/family/variants.cuh"

namespace tourney::detail {

/// A caller's mistake, where a plain `error` is a call that no exported config can serve.
struct bad_argument : error {
  using error::error;
};

struct small_workspace : bad_argument {
  using bad_argument::bad_argument;
};

using tensor_pointers = std::span<void const* const>;  ///< In the order of `declare`.

/// An exported dispatch on one shape and GPU, for callers that have only numbers and addresses.
class untyped_call {
 public:
  struct choice {
    std::function<launcher(void const* buffers, caller_workspace const&)> prepare;
    std::size_t workspace_bytes = 0;
    bool shares_state = false;
  };
  using chooser = std::function<choice(void const* buffers)>;

  /// Without a chooser, the shape is empty.
  untyped_call(tensor_layout layout, chooser choose)
      : layout_(std::move(layout)), choose_(std::move(choose)) {}

  [[nodiscard]] std::vector<declared_tensor> const& tensors() const { return layout_.tensors; }

  /// Refuses tensors that are null or overlap. `prepare` and `run` take it with the same `data`.
  choice const& choice_for(tensor_pointers data) {
    require_apart(data);
    std::string alignments;
    for (auto const* const one : data)
      alignments += static_cast<char>(std::countr_zero(address(one) | tuned_alignment));
    if (auto const known = choices_.find(alignments); known != choices_.end()) return known->second;
    auto const nothing = [](void const*, caller_workspace const&) -> launcher {
      return [](cudaStream_t) {};
    };
    return choices_[alignments] = choose_ ? choose_(buffers_of(data).data()) : choice{nothing};
  }

  [[nodiscard]] launcher prepare(choice const& chosen, tensor_pointers data,
                                 caller_workspace const& memory) const {
    if (chosen.workspace_bytes > 0) {
      if (memory.bytes < chosen.workspace_bytes) {
        throw small_workspace("the workspace must have " + std::to_string(chosen.workspace_bytes) +
                              " bytes");
      }
      if (memory.data == nullptr || address(memory.data) % tuned_alignment != 0)
        throw bad_argument("the workspace must be device memory that is aligned to 256 bytes");
    }
    return chosen.prepare(buffers_of(data).data(), memory);
  }

  /// Prepares and launches, on the workspace's stream.
  void run(choice const& chosen, tensor_pointers data, caller_workspace const& memory) const {
    if (chosen.shares_state) wait_for_inputs(memory.stream);
    launch_checked(prepare(chosen, data, memory), memory.stream);
  }

  /// An error that the program left behind is neither blamed on the launch, nor cleared.
  static void launch_checked(launcher const& launch, cudaStream_t stream) {
    bool const clean = cudaPeekAtLastError() == cudaSuccess;
    launch(stream);
    if (clean) check_cuda(cudaGetLastError(), "launching the kernel");
  }

  static constexpr std::size_t tuned_alignment = 256;

 private:
  static std::uintptr_t address(void const* data) { return reinterpret_cast<std::uintptr_t>(data); }

  /// A `prepare` that uses the GPU does so outside the stream's order.
  static void wait_for_inputs(cudaStream_t stream) {
    cudaStreamCaptureStatus status{};
    check_cuda(cudaStreamIsCapturing(stream, &status), "launching");
    if (status != cudaStreamCaptureStatusNone)
      throw error("this family's prepare uses the GPU, so a graph cannot hold a whole call");
    check_cuda(cudaStreamSynchronize(stream), "waiting for the inputs");
  }

  [[nodiscard]] std::vector<std::uintptr_t> buffers_of(tensor_pointers data) const {
    std::vector<std::uintptr_t> fields;
    fields.reserve(layout_.pointers.size());
    for (auto const& [tensor, offset] : layout_.pointers)
      fields.push_back(tensor < 0 ? 0 : address(data[tensor]) + offset);
    return fields;
  }

  /// Every config was checked on tensors that lie apart.
  void require_apart(tensor_pointers data) const {
    auto const& all = tensors();
    if (data.size() != all.size())
      throw error("it has other tensors on this shape than where it was tuned");
    for (std::size_t at = 0; at < all.size(); ++at) {
      if (all[at].bytes == 0) continue;
      if (data[at] == nullptr) throw bad_argument(all[at].name + " is null");
      for (std::size_t other = 0; other < at; ++other) {
        bool const read_only = all[at].use == role::input && all[other].use == role::input;
        if (!read_only && all[other].bytes > 0 &&
            address(data[at]) < address(data[other]) + all[other].bytes &&
            address(data[other]) < address(data[at]) + all[at].bytes)
          throw bad_argument(all[other].name + " and " + all[at].name + " overlap");
      }
    }
  }

  tensor_layout layout_;
  chooser choose_;
  std::map<std::string, choice> choices_;  ///< By the alignment of each tensor.
};

/// Of a shape from outside, whose sizes may also be 0.
template <class Tag>
tensor_layout checked_layout(extents const& values) {
  for (std::size_t at = 0; at < pattern_of<Tag>.dimensions(); ++at) {
    auto const most = pattern_of<Tag>.range(at).most;
    if (values[at] >= 0 && values[at] <= most) continue;
    throw bad_argument(std::string(pattern_of<Tag>.name(at)) + " is " + std::to_string(values[at]) +
                       ", and it must be from 0 to " + std::to_string(most));
  }
  auto const size = shape_of<Tag>(values);
  bool const has_zero = least_size<Tag>(size) == 0;
  auto const refusal = [&] {
    return error(id_of<Tag>(size) + " has a size of 0, and still has results");
  };
  if (has_zero && !is_empty_shape<Tag>(size)) throw refusal();
  auto layout = layout_from(
      [](auto const& given, tensors& make) { return family<Tag>::declare(given, make); }, size);
  for (auto const& one : layout.tensors) {
    if (has_zero && one.use == role::output && one.bytes > 0) throw refusal();
  }
  return layout;
}

/// That of the current GPU. It is kept for this thread, and is valid until its next such call.
template <class Dispatch>
untyped_call& call_on(extents const& values) {
  using tag = typename Dispatch::tag;
  using buffers = typename Dispatch::buffers;
  constexpr std::size_t most_kept = 4096;
  thread_local std::map<std::pair<int, extents>, untyped_call> kept;
  std::pair key{0, values};
  check_cuda(cudaGetDevice(&key.first), "finding the GPU");
  if (auto const known = kept.find(key); known != kept.end()) return known->second;

  auto layout = checked_layout<tag>(values);
  auto const size = shape_of<tag>(values);
  auto const typed = [](void const* fields) {
    std::array<char, sizeof(buffers)> bytes;
    std::memcpy(bytes.data(), fields, bytes.size());
    return std::bit_cast<buffers>(bytes);
  };
  untyped_call::chooser choose = [size, typed](void const* fields) {
    auto const settled = Dispatch::settle(size, typed(fields));
    return untyped_call::choice{
        [prepare = settled.prepare, typed](void const* others, caller_workspace const& memory) {
          return prepare(typed(others), memory);
        },
        settled.workspace_bytes, settled.shares_state};
  };
  if (is_empty_shape<tag>(size)) choose = nullptr;
  if (kept.size() == most_kept) kept.clear();
  return kept.try_emplace(key, std::move(layout), std::move(choose)).first->second;
}

}  // namespace tourney::detail
