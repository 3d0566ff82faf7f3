#pragma once

#include <tourney/family.cuh>
#include <vector>

#include "kernels/attention/reference.cuh"

namespace attention_kernel {

/// The tensors and the reference of every attention family. `DimensionsOf` reads its shape.
template <class T, class Shape, class Variant, class Options, dimensions (*DimensionsOf)(Shape)>
struct operand_family {
  using shape = Shape;
  using variant = Variant;
  using options = Options;
  using buffers = operands<T>;

  static std::vector<tourney::aligned> alignments(shape, variant, options, buffers b) {
    return {{"q", b.q, 16}, {"k", b.k, 16}, {"v", b.v, 16}, {"out", b.out, 16}};
  }

  static buffers declare(shape s, tourney::tensors& make) {
    return declare_operands<T>(DimensionsOf(s), make);
  }

  static void reference(shape s, buffers b, tourney::expected& results) {
    write_reference(DimensionsOf(s), b, results);
  }
};

}  // namespace attention_kernel
