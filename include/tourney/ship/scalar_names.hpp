#pragma once

#include <array>

#include "tourney/family/layout.hpp"

namespace tourney::detail {

struct scalar_names {
  char const* in_c;  ///< "void" where C has no such type.
  char const* in_torch;
};

inline scalar_names names_of(scalar type) {
  constexpr std::array<scalar_names, 16> all{{{"void", "float16"},
                                              {"void", "bfloat16"},
                                              {"void", "float8_e4m3fn"},
                                              {"void", "float8_e5m2"},
                                              {"float", "float32"},
                                              {"double", "float64"},
                                              {"bool", "bool"},
                                              {"int8_t", "int8"},
                                              {"int16_t", "int16"},
                                              {"int32_t", "int32"},
                                              {"int64_t", "int64"},
                                              {"uint8_t", "uint8"},
                                              {"uint16_t", "uint16"},
                                              {"uint32_t", "uint32"},
                                              {"uint64_t", "uint64"},
                                              {"void", "a type of its own"}}};
  return all.at(static_cast<std::size_t>(type));
}

}  // namespace tourney::detail
