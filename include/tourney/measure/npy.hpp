#pragma once

#include <string>

#include "tourney/measure/device.hpp"

namespace tourney::detail {

/// A tensor in NumPy's .npy format, version 1.0.
inline std::string npy_bytes(host_tensor const& tensor) {
  std::string header = "{'descr': '" + tensor.numpy_type + "', 'fortran_order': False, 'shape': (";
  for (auto const extent : tensor.extents) header += std::to_string(extent) + ", ";
  header += ")}";
  constexpr std::size_t preamble = 10;
  constexpr std::size_t alignment = 64;
  header.append(alignment - 1 - (preamble + header.size()) % alignment, ' ') += '\n';
  std::string bytes("\x93NUMPY\x01\x00", 8);
  bytes += {static_cast<char>(header.size() & 0xff), static_cast<char>(header.size() >> 8)};
  return bytes + header + tensor.bytes;
}

}  // namespace tourney::detail
