#pragma once

// What an exported header stands on. Like a family, it needs only CUDA and the standard library.

#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "tourney/family.cuh"
#include "tourney/family/choice.hpp"
#include "tourney/family/memory.cuh"

namespace tourney {
namespace detail {

class owned_scratch final : public scratch {
  void* allocate(std::size_t bytes, bool zeroed) override {
    void* const data = blocks_.emplace_back(bytes).get();
    if (zeroed) fill_bytes(data, 0, bytes);
    // The launch may go to a stream that is not ordered with the default one.
    check_cuda(cudaStreamSynchronize(nullptr), "making a workspace");
    return data;
  }

  std::vector<device_memory> blocks_;
};

}  // namespace detail

/// Runs a family with the configs of an exported table. A tuned shape gets its winner, and any
/// other the nearest config that is valid for it; if there is none, `tourney::error` is thrown.
template <class Table>
class dispatch {
  using tag = typename Table::tag;

 public:
  using table = Table;
  using shape = typename family<tag>::shape;
  using buffers = typename family<tag>::buffers;

  static tuned_shape<tag> choose(shape const& size) { return detail::choose_config<Table>(size); }

  /// Does all that is not timed, once. The result owns its workspace: run it on one stream at a
  /// time, and keep it until its launches have finished.
  static launcher prepare(shape const& size, buffers const& data) {
    auto const memory = std::make_shared<detail::owned_scratch>();
    auto const chosen = choose(size);
    auto const prepare_variant =
        variant_at(chosen.variant, std::make_index_sequence<std::size(Table::variants)>{});
    return [memory, launch = prepare_variant(size, chosen.options, data, *memory)](
               cudaStream_t stream) { launch(stream); };
  }

 private:
  template <std::size_t... Index>
  static detail::prepare_function<tag> variant_at(std::size_t at, std::index_sequence<Index...>) {
    detail::prepare_function<tag> const all[] = {
        &detail::prepare_variant<tag, Table::variants[Index]>...};
    return all[at];
  }
};

}  // namespace tourney
