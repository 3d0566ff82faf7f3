#pragma once

#include <string>
#include <vector>

#include "tourney/measure/device.hpp"
#include "tourney/support/error.hpp"
#include "tourney/support/files.hpp"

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

/// Replaces files only in the folder of an earlier dump: any others are the user's own arrays.
inline void write_tensors(std::vector<host_tensor> const& tensors, fs::path const& folder) {
  auto const path_of = [&](host_tensor const& tensor) { return folder / (tensor.name + ".npy"); };
  for (auto const& tensor : tensors) {
    if (fs::exists(path_of(tensor)) && !fs::exists(folder / "dump.json")) {
      throw error(path_of(tensor).string() +
                  " exists and is not part of a dump; move it, or write elsewhere");
    }
  }
  for (auto const& tensor : tensors)
    publish(path_of(tensor), npy_bytes(tensor), durability::cached);
}

}  // namespace tourney::detail
