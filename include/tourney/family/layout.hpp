#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace tourney::detail {

enum class scalar {
  f16,
  bf16,
  e4m3,
  e5m2,
  f32,
  f64,
  boolean,
  i8,
  i16,
  i32,
  i64,
  u8,
  u16,
  u32,
  u64,
  none
};

enum class role { input, output, in_place };

struct declared_tensor {
  std::string name;
  role use;
  scalar type;  ///< `none` for a type of the user's own.
  std::size_t bytes;
  std::vector<long long> extents;
};

/// What a family's `declare` asks for on one shape.
struct tensor_layout {
  /// A field of the family's `buffers`. It is null if it is in no tensor.
  struct pointer {
    int tensor = -1;
    std::size_t offset = 0;
  };

  std::vector<declared_tensor> tensors;
  std::vector<pointer> pointers{};
};

}  // namespace tourney::detail
