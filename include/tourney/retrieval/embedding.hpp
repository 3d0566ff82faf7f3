#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace tourney::detail {

/// A direction, at one byte a component. Integer sums give the same cosine on every machine.
class embedding {
 public:
  embedding() = default;

  explicit embedding(std::string bytes) : bytes_(std::move(bytes)), square_(dot(*this)) {}

  static embedding of(std::vector<float> const& components) {
    float largest = 0;
    for (float const value : components) largest = std::max(largest, std::abs(value));
    std::string bytes;
    for (float const value : components) {
      bytes += static_cast<char>(largest > 0 ? std::lround(127 * (value / largest)) : 0);
    }
    return embedding(std::move(bytes));
  }

  [[nodiscard]] std::string const& bytes() const { return bytes_; }

  /// 0 if either is zero, or if their sizes differ.
  [[nodiscard]] double cosine(embedding const& other) const {
    if (square_ == 0 || other.square_ == 0 || bytes_.size() != other.bytes_.size()) return 0;
    return dot(other) / std::sqrt(square_ * other.square_);
  }

  bool operator==(embedding const&) const = default;

 private:
  [[nodiscard]] double dot(embedding const& other) const {
    auto const* const a = reinterpret_cast<std::int8_t const*>(bytes_.data());
    auto const* const b = reinterpret_cast<std::int8_t const*>(other.bytes_.data());
    constexpr std::size_t block = 64;  // At -O2, GCC vectorises only loops of a known length.
    long long sum = 0;
    std::size_t at = 0;
    for (; at + block <= bytes_.size(); at += block) {
      int part = 0;
      for (std::size_t lane = 0; lane < block; ++lane) part += a[at + lane] * b[at + lane];
      sum += part;
    }
    for (; at < bytes_.size(); ++at) sum += static_cast<long long>(a[at]) * b[at];
    return static_cast<double>(sum);
  }

  std::string bytes_;
  double square_ = 0;
};

}  // namespace tourney::detail
