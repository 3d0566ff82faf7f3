// Uses a header that scripted_study tuned and exported, at sizes 4, 32 and 1000. It links nothing
// but CUDA, and needs no GPU.

#include <cstdio>

#include "tuned_toy.cuh"

int main() {
  int mistakes = 0;
  auto const expect = [&](int size, int tile, int unroll) {
    auto const chosen = tuned::toy::choose({size});
    int const got = tuned::toy::table::variants[chosen.variant].tile;
    if (got == tile && chosen.options.unroll == unroll) return;
    std::printf("size %d gets tile %d, unroll %d\n", size, got, chosen.options.unroll);
    ++mistakes;
  };
  expect(4, 4, 1);
  expect(5, 4, 1);
  expect(23, 4, 1);  // The winner at 32 is nearer, but needs a size of 24.
  for (int const size : {24, 31, 32, 33, 999, 1000, 1001, 2'000'000'000}) expect(size, 8, 3);

  for (int const size : {3, -1}) {
    try {
      tuned::toy::choose({size});
      std::printf("size %d is not refused\n", size);
      ++mistakes;
    } catch (tourney::error const& refusal) {
      std::puts(refusal.what());
    }
  }
  tuned::toy::prepare({0}, {})(nullptr);  // No elements, so nothing to launch.
  return mistakes;
}
