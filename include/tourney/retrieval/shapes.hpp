#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace tourney::detail {

/// Logarithms are whole multiples of 1 ÷ this, so that equal distances tie on every machine.
inline constexpr double log_unit = 0x1p36;

/// log₂ of an extent. 0, which a flag may be, lies one step below 1.
inline std::int64_t log_extent(long long extent) {
  return std::llround(log_unit * std::log2(std::max(0.5, static_cast<double>(extent))));
}

/// Pairs the dimensions of two kernels: by name, and then those that are left in order.
class shape_pairing {
 public:
  struct gap {
    std::int64_t distance = 0;  ///< L1, of the logarithms. A missing dimension counts as 1.
    bool alike = true;          ///< No dimension that both have tells the shapes apart.
  };

  shape_pairing() = default;

  shape_pairing(std::vector<std::string> const& mine, std::vector<std::string> const& theirs) {
    pairs_.reserve(mine.size());
    for (std::size_t at = 0; at < theirs.size(); ++at) {
      if (std::find(mine.begin(), mine.end(), theirs[at]) == mine.end()) only_theirs_.push_back(at);
    }
    for (std::size_t at = 0; at < mine.size(); ++at) {
      if (auto const same = std::find(theirs.begin(), theirs.end(), mine[at]);
          same != theirs.end()) {
        pairs_.emplace_back(at, same - theirs.begin());
      } else if (!only_theirs_.empty()) {
        pairs_.emplace_back(at, only_theirs_.front());
        only_theirs_.erase(only_theirs_.begin());
      } else {
        only_mine_.push_back(at);
      }
    }
  }

  /// Takes the `log_extent`s of two shapes.
  [[nodiscard]] gap compare(std::int64_t const* mine, std::int64_t const* theirs) const {
    gap result;
    for (auto const& [a, b] : pairs_) result.distance += std::abs(mine[a] - theirs[b]);
    result.alike = result.distance == 0;
    for (auto const at : only_mine_) result.distance += std::abs(mine[at]);
    for (auto const at : only_theirs_) result.distance += std::abs(theirs[at]);
    return result;
  }

 private:
  std::vector<std::pair<std::size_t, std::size_t>> pairs_;
  std::vector<std::size_t> only_mine_;
  std::vector<std::size_t> only_theirs_;
};

}  // namespace tourney::detail
