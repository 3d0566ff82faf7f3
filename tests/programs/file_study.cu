// Families whose kernels are plain source files, on data from host code and from .npy files.

#include <numeric>
#include <tourney/tourney.cuh>

#include "studies/examples/smooth.cuh"

/// The same kernel on the in.npy and out.npy that `dump` writes for one row.
struct stored;

template <>
struct tourney::family<stored> : family<smooth> {
  static constexpr tourney::about about{.id = "stored-{rows}x{cols}"};
  static constexpr tourney::kernel_file kernel{"../../studies/examples/smooth.cu", "smooth"};

  static std::vector<std::string> data_files(shape s) {
    if (s.rows == 1) return {"in.npy", "out.npy"};
    return {};
  }

  static buffers declare(shape s, tensors& make) {
    std::vector<int> ramp(s.cols * 2);
    std::iota(ramp.begin(), ramp.end(), make.seed() % 100);
    return {s.rows == 2 ? make.input<float>("in", {s.rows, s.cols}, ramp)
                        : make.input<float>("in", {s.rows, s.cols}, npy_file{"in.npy"}),
            make.output<float>("out", {s.rows, s.cols})};
  }

  static void reference(shape s, buffers b, expected& results) {
    if (s.rows == 2) return family<smooth>::reference(s, b, results);
    results.set(b.out, npy_file{"out.npy"});
  }
};

using namespace tourney;

using file_study = study<workloads<on<smooth, "256x4096">, on<stored, "2x1000">>,
                         arms<random_search>, budget{.attempts = 12}, repetitions{1}, on_demand>;

int main(int argc, char** argv) { return tourney::main<file_study>(argc, argv); }
