#pragma once

#include <string>

#include "helpers/temporary_folder.hpp"
#include "tourney/support/files.hpp"
#include "tourney/support/json.hpp"

namespace testing {

/// A small T1 file for KTT and its kernel, to be edited and saved.
struct t1_file {
  t1_file() {
    write("k.h", "constexpr int offset = 1;\n");
    write("k.cu", R"(#include <stdint.h>
#include "k.h"
template <class T> __global__ void add(T* out, T const* in, int32_t n) {
  static_assert(KIND != 99, "no such kind");
  out[threadIdx.x] = in[threadIdx.x] + KIND + offset;
})");
  }

  void write(std::string const& name, std::string const& bytes) const {
    tourney::detail::publish(folder / name, bytes, tourney::detail::durability::cached);
  }

  /// Gives its path.
  [[nodiscard]] std::string saved() const {
    write("k.json", text.dump());
    return folder / "k.json";
  }

  tourney::detail::json& kernel() { return text["KernelSpecification"]; }
  tourney::detail::json& knobs() { return text["ConfigurationSpace"]["TuningParameters"]; }

  temporary_folder folder;
  tourney::detail::json text = tourney::detail::json::parse(R"json({
    "ConfigurationSpace": {
      "TuningParameters": [{"Name": "KIND", "Type": "uint", "Values": "range(6)"},
                           {"Name": "THREADS", "Type": "uint", "Values": "[96, 64, 32]"}],
      "Conditions": [{"Expression": "KIND > 0 or THREADS > 32", "Parameters": []}]},
    "KernelSpecification": {
      "Language": "CUDA", "KernelName": "add", "KernelTypeNames": ["float"], "KernelFile": "k.cu",
      "CompilerOptions": ["", "-O3 -use_fast_math"],
      "LocalSize": {"X": "THREADS"}, "GlobalSize": {"X": "1000", "Y": 2}, "GlobalSizeType": "OpenCL",
      "Arguments": [
        {"Name": "out", "Type": "float", "MemoryType": "Vector", "Size": 4},
        {"Name": "in", "Type": "float", "MemoryType": "Vector", "Size": 4, "AccessType": "ReadOnly",
         "FillType": "Random", "FillValue": 2},
        {"Type": "int32", "MemoryType": "Scalar", "FillValue": 16777217}]}})json");
};

}  // namespace testing
