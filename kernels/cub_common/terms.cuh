#pragma once

// Inputs and plain sums for the families that add up a long array.

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <tourney/family.cuh>
#include <type_traits>

namespace cub_common {

inline constexpr std::array hard_terms{"sums that only grow"};

/// Whole numbers, so small that `T` holds any partial sum. Floats then add exactly in every order,
/// and one lost term shows. With real numbers, the rounding of 2^26 terms would hide it.
template <class T>
class exact_terms {
 public:
  exact_terms(int count, bool hard)
      : count_(count),
        hard_(hard),
        // The sum of all then has a deviation of 2^digits / 14.
        largest_(static_cast<std::int64_t>(
            std::ldexp(1 / std::sqrt(count), std::numeric_limits<T>::digits - 3))) {}

  __device__ T operator()(std::size_t index, tourney::noise draws) const {
    std::uint64_t const bits = draws.bits(index);
    if (hard_) return bits % count_ < 1 << 23;
    if constexpr (std::is_unsigned_v<T>) {
      return static_cast<T>(bits);  // These wrap around.
    } else {
      return static_cast<T>(static_cast<std::int64_t>(bits % (2 * largest_ + 1)) - largest_);
    }
  }

 private:
  int count_;
  bool hard_;
  std::int64_t largest_;
};

/// An array cut into about as many runs as a run has terms, so that one thread can add up either.
template <class T>
struct runs {
  using sum = std::conditional_t<std::is_integral_v<T>, std::uint64_t, double>;

  std::size_t length, count;
  sum* before;  ///< For each run and for the end, the sum of all earlier terms.
};

template <class T>
runs<T> sum_runs(T const* terms, std::size_t total, tourney::expected& results) {
  using sum = typename runs<T>::sum;
  auto const length = static_cast<std::size_t>(std::sqrt(total));
  std::size_t const count = tourney::ceil_div(total, length);
  sum* const before = results.temporary<sum>(count + 1);
  tourney::for_each_index(count, [=] __device__(std::size_t run) {
    sum own = 0;
    for (std::size_t i = run * length; i < min(total, (run + 1) * length); ++i) own += terms[i];
    before[run + 1] = own;
  });
  tourney::for_each_index(1, [=] __device__(std::size_t) {
    before[0] = 0;
    for (std::size_t run = 0; run < count; ++run) before[run + 1] += before[run];
  });
  return {length, count, before};
}

}  // namespace cub_common
