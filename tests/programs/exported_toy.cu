// Uses exported headers. It links nothing but CUDA, and needs no GPU.

#include <cmath>
#include <cstdio>
#include <tourney/support/random.hpp>

#include "samples/exported.cuh"  // As version 0.1 wrote it.
#include "tuned_tiled.cuh"       // A range, on a cost model.
#include "tuned_toy.cuh"         // Sizes 4, 32 and 1000 on one GPU, and 4 on another.

int mistakes = 0;

void expect(bool holds, char const* claim, int size = 0) {
  if (holds) return;
  std::printf("false: %s (%d)\n", claim, size);
  ++mistakes;
}

void check_listed_shapes() {
  using toy_dispatch = tourney::dispatch<tuned::toy_table>;
  auto const gets = [](int size, int tile, int unroll) {
    auto const chosen = toy_dispatch::choose({size});
    expect(
        tuned::toy_table::variants[chosen.variant].tile == tile && chosen.options.unroll == unroll,
        "the toy gets its config", size);
  };
  for (int const size : {24, 32, 48, 672, 1000, 1496}) gets(size, 8, 3);  // Tuned, or alike.
  for (int const size : {4, 5, 23, 33, 56, 999, 2'000'000'000}) gets(size, 4, 1);

  for (int const size : {3, -1}) {
    try {
      toy_dispatch::choose({size});
      expect(false, "it is refused", size);
    } catch (tourney::error const& refusal) {
      std::puts(refusal.what());
    }
  }
  toy_dispatch::prepare({0}, {})(nullptr);  // No elements, so nothing to launch.
}

void check_several_gpus() {
  auto const unroll = [](auto own) { return own.choose({1000}).options.unroll; };
  expect(tuned::toy::on("Other", unroll) == 1, "a GPU gets its own table");
  expect(tuned::toy::on("Scripted GPU", unroll) == 3, "a GPU gets its own table");
  expect(tuned::toy::on("Unknown", unroll) == 3, "any other gets the first");
  try {
    expect(tuned::toy::workspace_bytes({0}, {}) == 0, "nothing needs no workspace");
    tuned::toy::prepare({0}, {})(nullptr);
  } catch (tourney::cuda_error const& no_gpu) {
    std::puts(no_gpu.what());
  }
}

void check_old_header() {
  auto const gets = [](int rows, int cols, int tile, int block_rows) {
    auto const chosen = tuned::transpose::choose({rows, cols});
    expect(tuned::transpose_table::variants[chosen.variant].tile == tile &&
               chosen.options.block_rows == block_rows,
           "an old header gives a shape its winner", rows);
  };
  gets(4096, 4096, 64, 4);
  gets(512, 512, 32, 32);
  gets(64, 100000, 32, 4);
  if (mistakes < 0) tuned::transpose::prepare({1, 1}, {});  // It must compile too.
}

/// Against the best of all configs, on shapes that the tuning never drew.
template <class Tag>
void check_range() {
  using family = tourney::family<Tag>;
  using space = tourney::detail::tables<Tag>;
  using variant = typename family::variant;
  using options = typename family::options;
  constexpr int shapes = 1000;
  tourney::random_stream random(7);
  auto const draw = [&](int unit) {
    return tourney::ceil_div(int(64 * std::exp2(7 * random.uniform())), unit) * unit;
  };
  double loss = 1;
  double usual = 1;
  double worst = 1;
  for (int at = 0; at < shapes; ++at) {
    typename family::shape const size{draw(at % 3 == 0 ? 64 : 1), draw(8),
                                      draw(at % 2 == 0 ? 8 : 1)};
    double best = HUGE_VAL;
    for (std::size_t v = 0; v < space::template combinations<variant>; ++v) {
      for (std::size_t o = 0; o < space::template combinations<options>; ++o) {
        typename space::setting const one{size, space::template combination<variant>(v),
                                          space::template combination<options>(o)};
        if (space::admits(one)) best = std::min(best, family::simulated_us(size, one, one));
      }
    }
    auto const row = tuned::tiled::choose(size);
    typename space::setting const chosen{size, tuned::tiled_table::variants[row.variant],
                                         row.options};
    expect(space::admits(chosen), "the rules admit the choice", at);
    double const own = family::simulated_us(size, chosen, chosen) / best;
    worst = std::max(worst, own);
    loss *= std::pow(own, 1.0 / shapes);
    usual *= std::pow(family::simulated_us(size, {}, {}) / best, 1.0 / shapes);
  }
  std::printf("simulated: %.3f of the best, %.3f at worst; the default %.3f\n", loss, worst, usual);
  expect(loss - 1 < (usual - 1) / 5, "a range loses under a fifth of what the default does");
  expect(std::size(tuned::tiled_table::variants) <= 8, "a range has up to 8 variants");
  auto const far = tuned::tiled::choose({1 << 20, 1 << 20, 8});
  expect(far.variant == tuned::tiled_table::general[0].variant, "far away, the safest is chosen");
}

int main() {
  check_listed_shapes();
  check_several_gpus();
  check_old_header();
  check_range<tiled>();
  return mistakes;
}
