#pragma once

// A T1 file's kernel and arguments as a bound family, which the device treats as any other.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tourney/measure/gpu/bound_family.cuh"
#include "tourney/t1/plan.hpp"

namespace tourney::detail::t1 {

/// Calls `visit(T{})` for the type that the GPU has for it.
template <class Visit>
auto with_element(number_type type, Visit const& visit) {
  return with_number_type(type, [&]<class T>(T) {
    return visit(std::conditional_t<std::is_same_v<T, host_half>, __half, T>{});
  });
}

template <class T>
struct fill_each {
  T* data;
  filling::kind is;
  T constant;
  double most;
  noise draws;

  __device__ void operator()(std::size_t at) const {
    if (is == filling::kind::constant) {
      data[at] = constant;
    } else if constexpr (std::is_integral_v<T>) {
      double const size = floor((1 - draws.uniform(at)) * (fabs(most) + 1));
      data[at] = static_cast<T>(most < 0 ? -size : size);
    } else {
      // As for a family, all the bits of a double are in use.
      double const drawn =
          is == filling::kind::normal ? draws.normal(at) : most * draws.uniform(at);
      data[at] = static_cast<T>(drawn * (1 - 0x1p-25 * draws.uniform(~at)));
    }
  }
};

inline void fill_vector(argument const& one, filling const& how, void* data, std::uint64_t seed) {
  if (how.host) return copy_bytes(data, how.host().data(), one.bytes());
  with_element(one.type, [&]<class T>(T constant) {
    how.constant.copy(reinterpret_cast<char*>(&constant), sizeof constant);
    for_each_index(one.count,
                   fill_each<T>{static_cast<T*>(data), how.is, constant, how.most, noise(seed)});
  });
}

struct widen_halves {
  __half const* from;
  float* to;
  __device__ void operator()(std::size_t at) const { to[at] = from[at]; }
};

/// The vectors of one workload, and the launch of any variant on them. Every vector that may be
/// written is restored before a launch: kernels add to what their files call WriteOnly.
class bound_arguments {
 public:
  bound_arguments(plan file, problem& data) : file_(std::move(file)), data_(data) {
    random_stream seeds(file_.fixed_inputs ? 0 : data.kind().seed);
    for (auto const& one : file_.arguments) {
      std::string& bytes = values_.emplace_back();
      while (one.is_scalar && bytes.size() < one.bytes()) bytes += one.fill.constant;
      if (!one.is_scalar) {
        auto const type = with_element(one.type, []<class T>(T) { return spec_of<T>(); });
        void* const start = data.allocate({one.name,
                                           one.writable ? role::in_place : role::input,
                                           type,
                                           {static_cast<long long>(one.count)},
                                           one.bounds});
        fill_vector(one, one.fill, start, seeds.bits());
        bytes.assign(reinterpret_cast<char const*>(&start), sizeof start);
        vectors_.push_back(&one);
      }
      sizes_.push_back(bytes.size());
    }
    for (auto& bytes : values_) pointers_.push_back(bytes.data());
    data.seal_inputs({}, true);
    compute_reference();
    try {
      data.seal_results(false);
    } catch (cuda_error const&) {
      throw;
    } catch (error const& unfit) {
      throw error(std::string(unfit.what()) +
                  "; reading past the end of a vector gives NaN, so check each Size");
    }
  }

  [[nodiscard]] plan const& file() const { return file_; }

  launcher prepare(loaded_kernel const& kernel, launch_size const& size) {
    for (std::size_t at = 0; at < vectors_.size(); ++at) {
      if (!vectors_[at]->fills_variable) continue;
      kernel.copy_to(vectors_[at]->name.c_str(), data_.all()[at].memory.data(),
                     vectors_[at]->bytes(), nullptr);
    }
    geometry const shape{dim3(size.grid[0], size.grid[1], size.grid[2]),
                         dim3(size.block[0], size.block[1], size.block[2]), size.shared_bytes};
    return [this, &kernel, shape](cudaStream_t stream) {
      kernel.launch(shape, stream, pointers_.data(), sizes_);
    };
  }

  [[nodiscard]] std::string objection() const {
    for (std::size_t at = 0; at < vectors_.size(); ++at) {
      argument const& one = *vectors_[at];
      if (!one.objection) continue;
      host_array got{one.name, one.type, {}, std::string(one.bytes(), '\0')};
      copy_bytes(got.bytes.data(), data_.all()[at].memory.data(), one.bytes());
      if (auto found = one.objection(got); !found.empty()) return found;
    }
    return {};
  }

 private:
  /// It is made in the vectors themselves, which the next launch restores.
  void compute_reference() {
    if (!file_.witness_module.empty()) {
      loaded_kernel const witness(file_.witness_module);
      prepare(witness, file_.witness_size)(nullptr);
      check_cuda(cudaDeviceSynchronize(), "computing the reference");
    }
    bool changed = false;
    for (std::size_t at = 0; at < vectors_.size(); ++at) {
      argument const& one = *vectors_[at];
      tensor const& held = data_.all()[at];
      if (!one.writable || !one.bounds.compared) continue;
      if (one.expected) fill_vector(one, *one.expected, held.memory.data(), 0);
      changed |= checksum_of(held.memory.data(), one.bytes()) !=
                 checksum_of(held.original.get(), one.bytes());
      if (held.spec.type.judged == scalar::f16) {
        for_each_index(one.count, widen_halves{reinterpret_cast<__half const*>(held.memory.data()),
                                               held.expected.get<float>()});
      } else {
        copy_bytes(held.expected.get(), held.memory.data(), one.bytes());
      }
    }
    if (!changed && !file_.witness_module.empty())
      throw error("the kernel changes none of its outputs, so a wrong one could not be told");
  }

  plan file_;
  problem& data_;
  std::vector<argument const*> vectors_;  ///< In the order of the problem's tensors.
  std::vector<std::string> values_;       ///< The bytes that the kernel gets, by argument.
  std::vector<void*> pointers_;
  std::vector<std::size_t> sizes_;
};

inline bound_family bind_file(std::string const& brief, problem& data) {
  auto const bound = std::make_shared<bound_arguments>(plan_from(brief), data);
  return {.prepare =
              [bound](std::span<level const> levels, void const* entry, scratch& /*memory*/) {
                return bound->prepare(*static_cast<loaded_kernel const*>(entry),
                                      bound->file().size_at(levels));
              },
          .peer_name = {},
          .prepare_peer = {},
          .hard_inputs = {},
          .compare = [bound] { return bound->objection(); },
          .own_inputs = false};
}

}  // namespace tourney::detail::t1
