// kernel_tests NAME: one program for these tests, since each source would compile the families
// again.

#undef NDEBUG  // As in the manual's nvcc commands.

#include "programs/kernels/alignments.cuh"
#include "programs/kernels/limits.cuh"
#include "programs/kernels/neighbours.cuh"
#include "programs/kernels/peaks.cuh"

int main(int argc, char** argv) {
  std::map<std::string, void (*)()> const tests{{"alignments", alignments::run},
                                                {"limits", limits::run},
                                                {"neighbours", neighbours::run},
                                                {"peaks", peaks::run}};
  tests.at(argc == 2 ? argv[1] : "")();
  return harness::failed;
}
