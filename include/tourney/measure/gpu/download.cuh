#pragma once

#include <string>
#include <vector>

#include "tourney/measure/device.hpp"
#include "tourney/measure/gpu/problem.cuh"

namespace tourney::detail {

/// A tensor's values at `data`, on the host. NumPy has neither bf16 nor fp8, so those widen to
/// fp32.
inline host_tensor download(tensor const& entry, void const* data) {
  constexpr char const* numpy_types[] = {"<f2", "<f4", "<f4", "<f4", "<f4", "<f8", "|b1", "|i1",
                                         "<i2", "<i4", "<i8", "|u1", "<u2", "<u4", "<u8"};
  element_spec const& type = entry.spec.type;
  host_tensor copy{
      entry.spec.name, numpy_types[static_cast<int>(type.judged)], entry.spec.extents,
      std::string(type.widen != nullptr ? entry.wide_bytes() : entry.spec.bytes(), '\0')};
  if (type.parts > 1) copy.extents.push_back(static_cast<long long>(type.parts));
  device_memory widened;
  copy_bytes(copy.bytes.data(), entry.judged(data, widened), copy.bytes.size());
  if (type.judged == scalar::f16 || type.judged >= scalar::f32) return copy;

  std::vector<float> wide(entry.spec.count());
  with_narrow(type.judged, [&](auto element) {
    auto const* const values = reinterpret_cast<decltype(element) const*>(copy.bytes.data());
    for (std::size_t at = 0; at < wide.size(); ++at) wide[at] = static_cast<float>(values[at]);
  });
  copy.bytes.assign(reinterpret_cast<char const*>(wide.data()), wide.size() * sizeof(float));
  return copy;
}

}  // namespace tourney::detail
