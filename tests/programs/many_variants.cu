// A family inside its study's source, with more variants than one shard holds. Each is right only
// if it reads the __constant__ memory that its own `prepare` filled.

#include <tourney/tourney.cuh>

namespace {

__constant__ float offset;

template <int Stride>
__global__ void add_offset(float const* x, float* y, int size, int number) {
  int const at = (blockIdx.x * blockDim.x + threadIdx.x) * Stride;
  for (int i = at; i < at + Stride && i < size; ++i) y[i] = x[i] + (offset - float(number));
}

struct numbered;

}  // namespace

template <>
struct tourney::family<numbered> {
  static constexpr tourney::about about{.id = "numbered-{size}"};
  static constexpr tourney::tolerance tolerance{};

  struct shape {
    int size;
  };
  enum class pace { slow, quick };
  struct variant {
    int number = 1;
    pace stride = pace::slow;
  };
  using options = no_options;
  static constexpr tourney::space space{
      knob_range<&variant::number, 1, NUMBERS>{"its number"},
      knob<&variant::stride, pace::slow, pace::quick>{"its pace"}};

  struct buffers {
    float const* x;
    float* y;
  };
  static buffers declare(shape s, tensors& make) {
    return {make.input<float>("x", {s.size}), make.output<float>("y", {s.size})};
  }
  static void reference(shape s, buffers b, expected& results) {
    float* y = results.of(b.y);
    for_each_index(s.size, [=] __device__(size_t i) { y[i] = b.x[i] + 1; });
  }

  struct plan {
    shape s;
    buffers b;
  };
  template <variant V>
  static plan prepare(shape s, options /*none*/, buffers b, scratch& /*unused*/) {
    fill_offset(V.number + 1);
    return {s, b};
  }
  template <variant V>
  static void launch(plan const& p, cudaStream_t stream) {
    static_assert(V.number != 1000, "this variant does not compile");
    constexpr int stride = V.stride == pace::slow ? 64 : 1;
    constexpr int threads = V.number >= 2000 ? 4096 : 128;  // The driver refuses so many.
    int const blocks = ceil_div(p.s.size, 128 * stride);
    add_offset<stride><<<blocks, threads, 0, stream>>>(p.b.x, p.b.y, p.s.size, V.number);
  }

 private:
  static void fill_offset(float value) {
    check_cuda(cudaMemcpyToSymbol(offset, &value, sizeof value), "filling the offset");
  }
};

using namespace tourney;

using many_variants = study<workloads<on<numbered, "100000">>, arms<random_search>
#ifdef ON_DEMAND
                            ,
                            policies<on_demand>{}
#endif
                            >;

int main(int argc, char** argv) { return tourney::main<many_variants>(argc, argv); }
