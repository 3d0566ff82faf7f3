#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace tourney::detail {

/// The order of the arms in a block, from a Williams design. Over a full cycle of blocks, each arm
/// takes each turn equally often and follows each other arm equally often. A cycle has as many
/// blocks as arms, or twice as many if that number is odd.
inline std::vector<std::size_t> arm_order(std::size_t arms, std::size_t block) {
  std::vector<std::size_t> order(arms);
  for (std::size_t turn = 0; turn < arms; ++turn) {
    std::size_t const zigzag = turn % 2 == 1 ? (turn + 1) / 2 : arms - turn / 2;
    order[turn] = (zigzag + block) % arms;
  }
  if (arms % 2 == 1 && block / arms % 2 == 1) std::reverse(order.begin(), order.end());
  return order;
}

}  // namespace tourney::detail
