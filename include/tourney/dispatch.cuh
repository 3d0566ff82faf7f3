#pragma once

// What an exported header stands on. Like a family, it needs only CUDA and the standard library.

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "tourney/family.cuh"
#include "tourney/family/choice.hpp"
#include "tourney/family/other_gpu.cuh"
#include "tourney/family/turns.cuh"

namespace tourney {

namespace detail {

/// A config that was chosen once for a shape, and serves any buffers that are aligned alike.
template <class Buffers>
struct settled_choice {
  std::function<launcher(Buffers const&, caller_workspace const&)> prepare;
  std::size_t workspace_bytes = 0;
  bool shares_state = false;
};

}  // namespace detail

/// Runs a family with the configs of an exported table. A tuned shape gets its winner, and any
/// other a config that is valid for it, as in docs/ranges.md; if there is none, `tourney::error` is
/// thrown.
template <class Table>
class dispatch {
  using row = tuned_shape<typename Table::tag>;

 public:
  using table = Table;
  using tag = typename Table::tag;
  using shape = typename family<tag>::shape;
  using buffers = typename family<tag>::buffers;

  /// The choice for aligned buffers, on the GPU that was tuned on. It needs no GPU.
  static row choose(shape const& size) {
    return detail::choose_config<Table>(size, [](row const& /*any*/) { return std::string(); });
  }

  /// The choice for these buffers, on the current GPU.
  static row choose(shape const& size, buffers const& data) {
    return detail::choose_config<Table>(size, [&](row const& candidate) {
      std::string objection = misalignment(size, data, candidate);
      return objection.empty() ? misfit(size, data, candidate) : objection;
    });
  }

  /// Does all that is not timed, once, also while a stream is being captured. The result owns its
  /// workspace, so run it on one stream at a time; a copy gets a workspace of its own.
  static launcher prepare(shape const& size, buffers const& data) {
    return make(size, data, nullptr);
  }

  /// The same in the caller's memory, which must outlive the launches.
  static launcher prepare(shape const& size, buffers const& data, caller_workspace const& memory) {
    return make(size, data, &memory);
  }

  /// How much memory that takes. Finding out allocates it for a moment.
  static std::size_t workspace_bytes(shape const& size, buffers const& data) {
    if (detail::is_empty_shape<tag>(size)) return 0;
    return settle(size, data).workspace_bytes;
  }

  /// For the C interface and PyTorch; not a stable interface. The shape is not empty.
  static detail::settled_choice<buffers> settle(shape const& size, buffers const& data) {
    row const chosen = choose(size, data);
    return {[size, chosen](buffers const& others, caller_workspace const& memory) -> launcher {
              return prepared(size, others, chosen, &memory);
            },
            prepared(size, data, chosen, nullptr).workspace_bytes(), shares_state};
  }

 private:
  static constexpr bool shares_state = requires { Table::shares_state; };

  class prepared {
   public:
    prepared(shape const& size, buffers const& data, row const& chosen,
             caller_workspace const* lent)
        : size_(size), data_(data), chosen_(chosen), memory_(lent) {
      if constexpr (shares_state) {
        detail::turn_at<tag>().take(ticket_, [&] { prepare_again(); });
      } else {
        prepare_again();
      }
    }
    prepared(prepared const& other) : prepared(other.size_, other.data_, other.chosen_, nullptr) {}
    prepared(prepared&&) noexcept = default;

    [[nodiscard]] std::size_t workspace_bytes() const { return memory_.bytes(); }

    [[nodiscard]] launcher const& as_prepared() const { return launch_; }

    void operator()(cudaStream_t stream) {
      std::unique_lock<std::mutex> turn;
      if constexpr (shares_state)
        turn = detail::turn_at<tag>().take(
            ticket_, [&] { prepare_again(); }, stream);
      memory_.keep_for_graph(stream);
      launch_(stream);
    }

   private:
    void prepare_again() {
      detail::outside_capture const relaxed;
      auto const variants = std::make_index_sequence<std::size(Table::variants)>{};
      memory_.start_over();
      launch_ = variant_at(chosen_.variant, variants)(size_, chosen_.options, data_, memory_);
    }

    shape size_;
    buffers data_;
    row chosen_;
    detail::shipped_workspace memory_;
    launcher launch_;
    std::uint64_t ticket_ = 0;
  };

  static launcher make(shape const& size, buffers const& data, caller_workspace const* lent) {
    if (detail::is_empty_shape<tag>(size)) return [](cudaStream_t /*stream*/) {};
    return prepared(size, data, choose(size, data), lent);
  }

  template <std::size_t... Index>
  static detail::prepare_function<tag> variant_at(std::size_t at, std::index_sequence<Index...>) {
    detail::prepare_function<tag> const all[] = {&prepare_at<Index>...};
    return all[at];
  }

  template <std::size_t Index>
  static launcher prepare_at(shape const& size, typename family<tag>::options const& chosen,
                             buffers const& data, [[maybe_unused]] scratch& workspace) {
    if constexpr (detail::from_file<tag>) {
      constexpr auto variant = Table::variants[Index];
      static loaded_kernel const kernel(Table::modules[Index]);
      return detail::prepare_loaded<tag>(size, variant, chosen, data, kernel);
    } else {
      return detail::prepare_variant<tag, Table::variants[Index]>(size, chosen, data, workspace);
    }
  }

  static std::string misalignment([[maybe_unused]] shape const& size,
                                  [[maybe_unused]] buffers const& data,
                                  [[maybe_unused]] row const& candidate) {
    if constexpr (requires { &family<tag>::alignments; }) {
      auto const variant = Table::variants[candidate.variant];
      for (aligned const& need : family<tag>::alignments(size, variant, candidate.options, data)) {
        if (reinterpret_cast<std::uintptr_t>(need.pointer) % need.bytes == 0) continue;
        return std::string(need.name) + " must be aligned to " + std::to_string(need.bytes) +
               " bytes";
      }
    }
    return {};
  }

  static std::string misfit(shape const& size, buffers const& data, row const& candidate) {
    detail::outside_capture const relaxed;
    auto const& [name, sm] = detail::current_gpu();
    if (name == Table::gpu) return {};
    std::string refusal = "the family does not run on sm_" + std::to_string(sm);
    try {
      if (sm >= family<tag>::about.oldest_sm && sm <= family<tag>::about.newest_sm) {
        prepared trial(size, data, candidate, nullptr);
        refusal = detail::refusal_of(trial.as_prepared());
      }
    } catch (error const& failure) {
      cudaGetLastError();
      refusal = failure.what();
    }
    if (refusal.empty()) return {};
    return "it was tuned on the " + std::string(Table::gpu) + ", and on this " + name + ", " +
           refusal;
  }
};

/// Runs a family with the table of the current GPU. A GPU that has none gets the first.
template <class First, class... Others>
class dispatch_by_gpu {
 public:
  using tag = typename First::tag;
  using shape = typename dispatch<First>::shape;
  using buffers = typename dispatch<First>::buffers;

  /// Calls `visit` with the `dispatch` that serves a GPU of that name. It needs no GPU.
  template <class Visit>
  static auto on(std::string_view gpu, Visit const& visit) {
    return among<Others...>(gpu, visit);
  }

  static launcher prepare(shape const& size, buffers const& data) {
    return here([&](auto own) { return own.prepare(size, data); });
  }

  static launcher prepare(shape const& size, buffers const& data, caller_workspace const& memory) {
    return here([&](auto own) { return own.prepare(size, data, memory); });
  }

  static std::size_t workspace_bytes(shape const& size, buffers const& data) {
    return here([&](auto own) { return own.workspace_bytes(size, data); });
  }

  /// Not a stable interface.
  static detail::settled_choice<buffers> settle(shape const& size, buffers const& data) {
    return here([&](auto own) { return own.settle(size, data); });
  }

 private:
  template <class Table, class... Rest, class Visit>
  static auto among(std::string_view gpu, Visit const& visit) {
    if (gpu == Table::gpu) return visit(dispatch<Table>{});
    if constexpr (sizeof...(Rest) > 0) {
      return among<Rest...>(gpu, visit);
    } else {
      return visit(dispatch<First>{});
    }
  }

  template <class Visit>
  static auto here(Visit const& visit) {
    auto const gpu = []() -> std::string const& {
      detail::outside_capture const relaxed;
      return detail::current_gpu().name;
    };
    return on(gpu(), visit);
  }
};

}  // namespace tourney
