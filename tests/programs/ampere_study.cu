#include <tourney/tourney.cuh>

#include "kernels/rms_norm/rms_norm.cuh"
#include "kernels/rope/rope.cuh"
#include "kernels/softmax/softmax.cuh"
#include "kernels/swiglu/swiglu.cuh"

using namespace tourney;

using streaming_study =
    study<workloads<on<swiglu, "37x1001">, on<softmax, "37x1001">, on<rms_norm, "37x1001">,
                    on<rope, "3x5x2x333x80">>,
          arms<auto_with<nearest<2>, auto_options{.speed_share = 0.5F}>>,
          policies<paired<wilcoxon, bootstrap<2000>, holm>, gpu_with<energy>>{}, repetitions{2}>;

int main(int argc, char** argv) { return tourney::main<streaming_study>(argc, argv); }
