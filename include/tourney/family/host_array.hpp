#pragma once

// Numbers on the host whose type is known only at run time, and their exact conversion.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "tourney/support/error.hpp"
#include "tourney/support/text.hpp"

namespace tourney::detail {

/// IEEE fp16, where CUDA's header is not at hand.
class host_half {
 public:
  host_half() = default;

  explicit host_half(double number) : bits_(std::signbit(number) ? sign : 0) {
    double const size = std::min(std::abs(number), 65536.0);
    int const exponent = size >= 0x1p-14 ? std::ilogb(size) : -14;
    // A significand that rounds up to 2 carries into the exponent, and at the top to infinity.
    double const rest = (exponent + 14) * 1024 + std::nearbyint(std::ldexp(size, 10 - exponent));
    bits_ |= static_cast<std::uint16_t>(std::isnan(number) ? infinity + 512 : rest);
  }

  explicit operator float() const {
    int const exponent = (bits_ & infinity) >> 10;
    auto const fraction = static_cast<float>(bits_ & 1023);
    float size = exponent == 0 ? fraction * 0x1p-24F : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31) size = fraction == 0 ? HUGE_VALF : NAN;
    return (bits_ & sign) != 0 ? -size : size;
  }

 private:
  static constexpr std::uint16_t sign = 0x8000;
  static constexpr std::uint16_t infinity = 0x7c00;
  std::uint16_t bits_ = 0;
};

struct number_type {
  char kind = 'f';  ///< As in NumPy: 'f', 'i', 'u' or 'b'.
  std::size_t bytes = 4;

  bool operator==(number_type const&) const = default;

  [[nodiscard]] std::string name() const {
    if (kind == 'b') return "bool";
    return (kind == 'f' ? "float" : kind == 'i' ? "int" : "uint") + text_of(8 * bytes);
  }
};

/// Calls `visit(T{})` for the C++ type that stands for `type`.
template <class Visit>
auto with_number_type(number_type type, Visit const& visit) {
  auto const by_size = [&](auto one, auto two, auto four, auto eight) {
    if (type.bytes == 1) return visit(one);
    if (type.bytes == 2) return visit(two);
    return type.bytes == 4 ? visit(four) : visit(eight);
  };
  if (type.kind == 'i')
    return by_size(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{});
  if (type.kind == 'u')
    return by_size(std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
  return by_size(bool{}, host_half{}, float{}, double{});
}

/// A `long double` holds every value of every type here.
template <class T>
long double widest(T number) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<long double>(number);
  } else {
    return static_cast<float>(number);
  }
}

/// Rounded, or for an integer cut towards zero. Empty if it is out of T's range.
template <class T>
std::optional<T> narrowed(long double number) {
  if constexpr (std::is_integral_v<T>) {
    if (!(number > widest(std::numeric_limits<T>::min()) - 1 &&
          number < widest(std::numeric_limits<T>::max()) + 1))
      return std::nullopt;
    return static_cast<T>(std::trunc(number));
  } else {
    auto const rounded = static_cast<T>(static_cast<double>(number));
    if (std::isfinite(number) && !std::isfinite(widest(rounded))) return std::nullopt;
    return rounded;
  }
}

/// Row-major and little-endian.
struct host_array {
  std::string origin;  ///< Its file, for errors.
  number_type type;
  std::vector<long long> extents;
  std::string bytes;

  [[nodiscard]] std::size_t size() const { return bytes.size() / type.bytes; }

  [[nodiscard]] long double operator[](std::size_t at) const {
    if (type.kind == 'b') return bytes[at] != 0 ? 1 : 0;
    return with_number_type(type, [&](auto number) {
      std::memcpy(static_cast<void*>(&number), bytes.data() + at * sizeof number, sizeof number);
      return widest(number);
    });
  }

  /// Its values as the bytes of Ts, for the tensor `name`. Throws if that would lose anything.
  template <class T>
  [[nodiscard]] std::string exactly_as(std::string const& name,
                                       std::vector<long long> const& wanted) const {
    require_shape(name, wanted);
    auto const is_same = []<class Own>(Own) { return std::is_same_v<Own, T>; };
    if (type.kind != 'b' && with_number_type(type, is_same)) return bytes;
    std::string converted(size() * sizeof(T), '\0');
    for (std::size_t at = 0; at < size(); ++at) {
      long double const given = (*this)[at];
      auto const kept = narrowed<T>(given);
      if (!kept || (widest(*kept) != given && !(std::isnan(given) && std::isnan(widest(*kept))))) {
        throw error(origin + " holds " + type.name() + ", and the type of " + name +
                    " cannot hold its value number " + text_of(at) + ", " +
                    text_of(static_cast<double>(given)) + "; save it in that type");
      }
      std::memcpy(converted.data() + at * sizeof(T), &*kept, sizeof(T));
    }
    return converted;
  }

 private:
  static std::string shape_text(std::vector<long long> const& sides) {
    std::string text;
    for (auto const side : sides) text += (text.empty() ? "" : " x ") + text_of(side);
    return text.empty() ? "1" : text;
  }

  /// A flat array may stand for any of its size. Two other shapes may be each other's transpose.
  void require_shape(std::string const& name, std::vector<long long> const& wanted) const {
    auto ours = extents;
    auto theirs = wanted;
    std::erase(ours, 1);
    std::erase(theirs, 1);
    std::size_t count = 1;
    for (auto const side : theirs) count *= static_cast<std::size_t>(side);
    if (count == size() && (ours.size() < 2 || theirs.size() < 2 || ours == theirs)) return;
    throw error(origin + " holds " + shape_text(extents) + " values, and " + name + " has " +
                shape_text(wanted));
  }
};

}  // namespace tourney::detail
