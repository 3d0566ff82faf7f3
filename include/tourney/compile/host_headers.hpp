#pragma once

#include <array>
#include <utility>

namespace tourney::detail {

inline constexpr char const* integer_header = R"(#pragma once
typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long int64_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t;
typedef unsigned long uint64_t; typedef long intptr_t; typedef unsigned long uintptr_t;
)";

/// NVRTC has no host headers, and kernels that were written for nvcc include these. It knows the
/// device's functions of them already. Each is a name and a text.
inline constexpr std::array<std::pair<char const*, char const*>, 21> host_headers{{
    {"stdint.h", integer_header},
    {"inttypes.h", "#include <stdint.h>\n"},
    {"cstdint",
     "#include <stdint.h>\nnamespace std { using ::int8_t; using ::int16_t; using ::int32_t; using "
     "::int64_t; using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; using "
     "::uintptr_t; using ::size_t; }\n"},
    {"float.h",
     "#pragma once\n#define FLT_MAX 3.40282347e+38F\n#define FLT_MIN 1.17549435e-38F\n#define "
     "FLT_EPSILON 1.19209290e-7F\n#define DBL_MAX 1.7976931348623157e+308\n#define DBL_MIN "
     "2.2250738585072014e-308\n#define DBL_EPSILON 2.2204460492503131e-16\n"},
    {"cfloat", "#include <float.h>\n"},
    {"limits.h",
     "#pragma once\n#define CHAR_BIT 8\n#define INT_MAX 2147483647\n#define INT_MIN (-INT_MAX - "
     "1)\n#define UINT_MAX 4294967295U\n"},
    {"climits", "#include <limits.h>\n"},
    {"math.h",
     "#pragma once\n#ifndef M_PI\n#define M_PI 3.14159265358979323846\n#endif\n#ifndef "
     "INFINITY\n#define INFINITY __int_as_float(0x7f800000)\n#endif\n#ifndef NAN\n#define NAN "
     "__int_as_float(0x7fffffff)\n#endif\n"},
    {"cmath", "#include <math.h>\n"},
    {"stddef.h", ""},
    {"cstddef", "namespace std { using ::size_t; }\n"},
    {"stdio.h", ""},
    {"cstdio", ""},
    {"stdlib.h", ""},
    {"cstdlib", ""},
    {"string.h", ""},
    {"assert.h", ""},
    {"cassert", ""},
    {"cuda.h", ""},
    {"cuda_runtime.h", ""},
    {"device_launch_parameters.h", ""},
}};

}  // namespace tourney::detail
