#pragma once

#include <cstring>
#include <type_traits>
#include <vector>

#include "tourney/measure/gpu/audit.cuh"
#include "tourney/measure/device.hpp"

namespace tourney::detail {

/// A tensor's values on the host. NumPy has neither bf16 nor e4m3, so those widen to fp32.
inline host_tensor download(tensor_spec const& spec, void const* data) {
  host_tensor copy{spec.name, "<f4", spec.extents, std::string(spec.bytes(), '\0')};
  copy_bytes(copy.bytes.data(), data, spec.bytes());
  if (spec.type == element::f16) copy.numpy_type = "<f2";
  if (spec.type == element::i32) copy.numpy_type = "<i4";
  if (spec.type != element::bf16 && spec.type != element::e4m3) return copy;

  std::vector<float> wide(spec.count());
  with_elements(spec.type, copy.bytes.data(), [&](auto const* values) {
    for (std::size_t at = 0; at < wide.size(); ++at) wide[at] = static_cast<float>(values[at]);
  });
  copy.bytes.assign(reinterpret_cast<char const*>(wide.data()), wide.size() * sizeof(float));
  return copy;
}

}  // namespace tourney::detail
