#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "tourney/ship/scalar_names.hpp"
#include "tourney/ship/stream_zeros.cuh"
#include "tourney/ship/torch_tensor.hpp"
#include "tourney/ship/untyped_call.cuh"

namespace tourney::detail {

template <class Numbers>
std::string list_text(Numbers const& numbers) {
  std::string text;
  for (auto const number : numbers) text += (text.empty() ? "" : ", ") + std::to_string(number);
  return '[' + text + ']';
}

/// A family as a PyTorch operator. It takes the inputs and in-place tensors, then the dimensions
/// that those do not show, and returns the outputs.
struct torch_operator {
  /// Where a dimension is read: an axis of the tensor at this place of the stack or, without one,
  /// the number there.
  struct source {
    std::size_t place;
    int axis = -1;
  };

  struct counter {
    std::atomic<bool> on = false;
    std::mutex mutex;
    std::map<extents, long long> calls;
  };

  char const* name;
  untyped_call& (*call_on)(extents const&);
  tensor_layout (*layout)(extents const&);
  std::vector<char const*> given;  ///< The names of the tensors that it takes.
  std::size_t outputs;
  std::vector<source> sources;
  std::unique_ptr<counter> log = std::make_unique<counter>();

  /// The stack's tensors are its to release, and it leaves its results there.
  void operator()(std::uint64_t* stack) const {
    std::vector<torch_tensor> const taken(stack, stack + given.size());
    try {
      run(taken, stack);
    } catch (error const& failure) {
      throw std::runtime_error(std::string(name) + ": " + failure.what());
    }
  }

 private:
  void run(std::vector<torch_tensor> const& taken, std::uint64_t* stack) const {
    int const gpu = gpu_of(taken);
    extents const size = shape_in(taken, stack);
    void* guard = nullptr;
    check_torch(aoti_torch_create_cuda_guard(gpu, &guard), "choosing the GPU");
    std::unique_ptr<void, int (*)(void*)> const until_return(guard, aoti_torch_delete_cuda_guard);
    void* stream = nullptr;
    check_torch(aoti_torch_get_current_cuda_stream(gpu, &stream), "finding the current stream");

    untyped_call& call = call_on(size);
    std::vector<torch_tensor> results;
    auto const data = pointers_for(call.tensors(), taken, gpu, results);
    auto const& chosen = call.choice_for(data);
    caller_workspace memory{nullptr, chosen.workspace_bytes, static_cast<cudaStream_t>(stream)};
    if (memory.bytes == 0) {
      call.run(chosen, data, memory);
    } else {
      std::size_t spacious = memory.bytes + untyped_call::tuned_alignment;
      // Freed at once: its next user comes later on the same stream.
      torch_tensor const room(std::array{static_cast<long long>(spacious)}, scalar::u8, gpu);
      memory.data = room.data();
      std::align(untyped_call::tuned_alignment, memory.bytes, memory.data, spacious);
      stream_zeros::lend(gpu, memory.stream, [&](scratch* zeros) {
        memory.zeros = zeros;
        call.run(chosen, data, memory);
      });
    }
    for (auto& result : results) *stack++ = result.give_to_stack();
    if (log->on) {
      std::scoped_lock const lock(log->mutex);
      ++log->calls[size];
    }
  }

  [[nodiscard]] int gpu_of(std::vector<torch_tensor> const& taken) const {
    for (std::size_t at = 0; at < taken.size(); ++at) {
      if (!taken[at].is_on_gpu()) throw error(std::string(given[at]) + " must be on a CUDA device");
      if (taken[at].gpu() != taken[0].gpu())
        throw error(std::string(given[at]) + " must be on the same GPU as " + given[0]);
    }
    return taken[0].gpu();
  }

  [[nodiscard]] extents shape_in(std::vector<torch_tensor> const& taken,
                                 std::uint64_t const* stack) const {
    extents size{};
    for (std::size_t at = 0; at < sources.size(); ++at) {
      auto const [place, axis] = sources[at];
      if (axis < 0) {
        size[at] = static_cast<long long>(stack[place]);
        continue;
      }
      auto const sizes = taken[place].sizes();
      if (axis >= std::ssize(sizes))
        throw error(std::string(given[place]) + " has too few dimensions: " + list_text(sizes));
      size[at] = sizes[axis];
    }
    return size;
  }

  /// Checks the tensors that were given, and makes the others.
  std::vector<void const*> pointers_for(std::vector<declared_tensor> const& wanted,
                                        std::vector<torch_tensor> const& taken, int gpu,
                                        std::vector<torch_tensor>& results) const {
    std::vector<void const*> data;
    data.reserve(wanted.size());
    std::size_t next = 0;
    for (auto const& one : wanted) {
      if (one.type == scalar::none) break;
      if (one.use == role::output) {
        data.push_back(results.emplace_back(one.extents, one.type, gpu).data());
      } else if (next < given.size() && one.name == given[next]) {
        require_as_declared(taken[next], one);
        data.push_back(taken[next++].data());
      }
    }
    if (data.size() != wanted.size() || next != given.size() || results.size() != outputs)
      throw error("it has other tensors on this shape than where it was tuned");
    return data;
  }

  static void require_as_declared(torch_tensor const& tensor, declared_tensor const& wanted) {
    if (!tensor.holds(wanted.type))
      throw error(wanted.name + " must have the dtype " + names_of(wanted.type).in_torch);
    if (auto const sizes = tensor.sizes(); !std::ranges::equal(sizes, wanted.extents)) {
      throw error(wanted.name + " must have the shape " + list_text(wanted.extents) + ", not " +
                  list_text(sizes));
    }
    if (!tensor.is_contiguous()) throw error(wanted.name + " must be contiguous");
  }
};

}  // namespace tourney::detail
