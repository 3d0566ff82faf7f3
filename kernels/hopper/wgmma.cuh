#pragma once

// Warpgroup matrix products: D[64][N] += A[64][K] · B[K][N], where K is 32 bytes of the input type.
//
// D is a `float[N / 2]` in each thread. With g = lane / 4 and t = lane % 4, d[4 * j + i] is in row
// 16 * warp + g + 8 * (i / 2) and column 8 * j + 2 * t + i % 2. An A in registers is four words:
// a[i] is in row 16 * warp + g + 8 * (i % 2), and starts at byte 16 * (i / 2) + 4 * t of K.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "kernels/hopper/descriptor.cuh"

namespace hopper {
namespace detail {

/// The end of the instruction's name.
template <class T>
struct wgmma_types;
template <>
struct wgmma_types<__half> {
  static constexpr char text[] = "k16.f32.f16.f16";
};
template <>
struct wgmma_types<__nv_bfloat16> {
  static constexpr char text[] = "k16.f32.bf16.bf16";
};
template <>
struct wgmma_types<__nv_fp8_e4m3> {
  static constexpr char text[] = "k32.f32.e4m3.e4m3";
};

/// The instruction's last operands: a flag for each matrix in shared memory, or none for fp8.
template <class T, layout... Layouts>
struct wgmma_transposes;
template <class T, layout B>
struct wgmma_transposes<T, B> {
  static_assert(sizeof(T) == 2 || B == layout::k_major, "fp8 operands must be k-major");
  static constexpr char text[] = {sizeof(T) == 2 ? ',' : ' ',
                                  sizeof(T) == 2 ? '0' + (B == layout::mn_major) : ' ', '\0'};
};
template <class T, layout A, layout B>
struct wgmma_transposes<T, A, B> {
  using a = wgmma_transposes<T, A>;
  using b = wgmma_transposes<T, B>;
  static constexpr char text[] = {a::text[0], a::text[1], b::text[0], b::text[1], '\0'};
};

}  // namespace detail

// An asm statement cannot take an array, so these spell out the accumulators after the first.
// clang-format off
#define HOPPER_AFTER_0_N8(X) X(1) X(2) X(3)
#define HOPPER_AFTER_0_N16(X) HOPPER_AFTER_0_N8(X) X(4) X(5) X(6) X(7)
#define HOPPER_AFTER_0_N32(X) HOPPER_AFTER_0_N16(X) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define HOPPER_AFTER_0_N48(X) HOPPER_AFTER_0_N32(X) X(16) X(17) X(18) X(19) X(20) X(21) X(22) X(23)
#define HOPPER_AFTER_0_N64(X) HOPPER_AFTER_0_N48(X) X(24) X(25) X(26) X(27) X(28) X(29) X(30) X(31)
#define HOPPER_AFTER_0_N72(X) HOPPER_AFTER_0_N64(X) X(32) X(33) X(34) X(35)
#define HOPPER_AFTER_0_N80(X) HOPPER_AFTER_0_N72(X) X(36) X(37) X(38) X(39)
#define HOPPER_AFTER_0_N96(X) HOPPER_AFTER_0_N80(X) X(40) X(41) X(42) X(43) X(44) X(45) X(46) X(47)
#define HOPPER_AFTER_0_N104(X) HOPPER_AFTER_0_N96(X) X(48) X(49) X(50) X(51)
#define HOPPER_AFTER_0_N112(X) HOPPER_AFTER_0_N104(X) X(52) X(53) X(54) X(55)
#define HOPPER_AFTER_0_N128(X) HOPPER_AFTER_0_N112(X) \
  X(56) X(57) X(58) X(59) X(60) X(61) X(62) X(63)
#define HOPPER_AFTER_0_N136(X) HOPPER_AFTER_0_N128(X) X(64) X(65) X(66) X(67)
#define HOPPER_AFTER_0_N144(X) HOPPER_AFTER_0_N136(X) X(68) X(69) X(70) X(71)
#define HOPPER_AFTER_0_N160(X) HOPPER_AFTER_0_N144(X) \
  X(72) X(73) X(74) X(75) X(76) X(77) X(78) X(79)
#define HOPPER_AFTER_0_N176(X) HOPPER_AFTER_0_N160(X) \
  X(80) X(81) X(82) X(83) X(84) X(85) X(86) X(87)
#define HOPPER_AFTER_0_N192(X) HOPPER_AFTER_0_N176(X) \
  X(88) X(89) X(90) X(91) X(92) X(93) X(94) X(95)
#define HOPPER_AFTER_0_N208(X) HOPPER_AFTER_0_N192(X) \
  X(96) X(97) X(98) X(99) X(100) X(101) X(102) X(103)
#define HOPPER_AFTER_0_N224(X) HOPPER_AFTER_0_N208(X) \
  X(104) X(105) X(106) X(107) X(108) X(109) X(110) X(111)
#define HOPPER_AFTER_0_N240(X) HOPPER_AFTER_0_N224(X) \
  X(112) X(113) X(114) X(115) X(116) X(117) X(118) X(119)
#define HOPPER_AFTER_0_N256(X) HOPPER_AFTER_0_N240(X) \
  X(120) X(121) X(122) X(123) X(124) X(125) X(126) X(127)
#define HOPPER_NAME(i) ", %" #i
#define HOPPER_BIND(i) , "+f"(d[i])

// Defines wgmma<T>(d, a, b, accumulate) for one N. The other arguments number the asm operands
// that follow the accumulators.
#define HOPPER_WGMMA(N, TYPES, FLAGS, KEEP, B, A0, A1, A2, A3)                                    \
  template <class T, layout LayoutA, layout LayoutB>                                              \
  __device__ __forceinline__ void wgmma(float (&d)[N / 2], descriptor<LayoutA> a,                 \
                                        descriptor<LayoutB> b, bool accumulate = true) {          \
    asm volatile(HOPPER_PTX(HOPPER_TEXT(N, TYPES, FLAGS, KEEP, B, "%" #A0))                       \
                 : "+f"(d[0]) HOPPER_AFTER_0_N##N(HOPPER_BIND)                                    \
                 : "C"(detail::wgmma_types<T>::text),                                             \
                   "C"(detail::wgmma_transposes<T, LayoutA, LayoutB>::text),                      \
                   "r"(int{accumulate}), "l"(b.bits()), "l"(a.bits()));                           \
  }                                                                                               \
  template <class T, layout LayoutB>                                                              \
  __device__ __forceinline__ void wgmma(float (&d)[N / 2], std::uint32_t const (&a)[4],           \
                                        descriptor<LayoutB> b, bool accumulate = true) {          \
    asm volatile(HOPPER_PTX(HOPPER_TEXT(N, TYPES, FLAGS, KEEP, B,                                 \
                                        "{%" #A0 ", %" #A1 ", %" #A2 ", %" #A3 "}"))              \
                 : "+f"(d[0]) HOPPER_AFTER_0_N##N(HOPPER_BIND)                                    \
                 : "C"(detail::wgmma_types<T>::text),                                             \
                   "C"(detail::wgmma_transposes<T, LayoutB>::text),                               \
                   "r"(int{accumulate}), "l"(b.bits()),                                           \
                   "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]));                                   \
  }
#define HOPPER_TEXT(N, TYPES, FLAGS, KEEP, B, A)                                                  \
  "{ .reg .pred p; setp.ne.b32 p, %" #KEEP ", 0;"                                                 \
  "wgmma.mma_async.sync.aligned.m64n" #N "%" #TYPES                                               \
  " {%0" HOPPER_AFTER_0_N##N(HOPPER_NAME) "}, " A ", %" #B ", p, 1, 1 %" #FLAGS "; }"

HOPPER_WGMMA(8, 4, 5, 6, 7, 8, 9, 10, 11)
HOPPER_WGMMA(16, 8, 9, 10, 11, 12, 13, 14, 15)
HOPPER_WGMMA(32, 16, 17, 18, 19, 20, 21, 22, 23)
HOPPER_WGMMA(48, 24, 25, 26, 27, 28, 29, 30, 31)
HOPPER_WGMMA(64, 32, 33, 34, 35, 36, 37, 38, 39)
HOPPER_WGMMA(72, 36, 37, 38, 39, 40, 41, 42, 43)
HOPPER_WGMMA(80, 40, 41, 42, 43, 44, 45, 46, 47)
HOPPER_WGMMA(96, 48, 49, 50, 51, 52, 53, 54, 55)
HOPPER_WGMMA(104, 52, 53, 54, 55, 56, 57, 58, 59)
HOPPER_WGMMA(112, 56, 57, 58, 59, 60, 61, 62, 63)
HOPPER_WGMMA(128, 64, 65, 66, 67, 68, 69, 70, 71)
HOPPER_WGMMA(136, 68, 69, 70, 71, 72, 73, 74, 75)
HOPPER_WGMMA(144, 72, 73, 74, 75, 76, 77, 78, 79)
HOPPER_WGMMA(160, 80, 81, 82, 83, 84, 85, 86, 87)
HOPPER_WGMMA(176, 88, 89, 90, 91, 92, 93, 94, 95)
HOPPER_WGMMA(192, 96, 97, 98, 99, 100, 101, 102, 103)
HOPPER_WGMMA(208, 104, 105, 106, 107, 108, 109, 110, 111)
HOPPER_WGMMA(224, 112, 113, 114, 115, 116, 117, 118, 119)
HOPPER_WGMMA(240, 120, 121, 122, 123, 124, 125, 126, 127)
HOPPER_WGMMA(256, 128, 129, 130, 131, 132, 133, 134, 135)
// clang-format on

#undef HOPPER_TEXT
#undef HOPPER_WGMMA
#undef HOPPER_BIND
#undef HOPPER_NAME

/// Comes before the first product, and after any other use of its registers.
__device__ __forceinline__ void wgmma_fence() {
  asm volatile(HOPPER_PTX("wgmma.fence.sync.aligned;")::: "memory");
}

/// Closes a group of products.
__device__ __forceinline__ void wgmma_commit() {
  asm volatile(HOPPER_PTX("wgmma.commit_group.sync.aligned;")::: "memory");
}

/// Waits until at most `Pending` groups are unfinished.
template <int Pending>
__device__ __forceinline__ void wgmma_wait() {
  asm volatile(HOPPER_PTX("wgmma.wait_group.sync.aligned %0;")::"n"(Pending) : "memory");
}

/// Keeps the compiler from moving uses of these registers across this point: it does not know that
/// products are asynchronous. Call it after `wgmma_wait`, and before `wgmma_fence` if they changed.
__device__ __forceinline__ void pin(float& value) { asm volatile("" : "+f"(value)::"memory"); }
__device__ __forceinline__ void pin(std::uint32_t& value) {
  asm volatile("" : "+r"(value)::"memory");
}
template <class T, int Count>
__device__ __forceinline__ void pin(T (&values)[Count]) {
#pragma unroll
  for (int at = 0; at < Count; ++at) pin(values[at]);
}

}  // namespace hopper
