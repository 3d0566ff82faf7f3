/* Calls the C interface of families.cuh, from C. */

#include <string.h>

#include "../helpers/require.h"
#include "tuned.h"

#define REFUSED(call, status, words) \
  REQUIRE((call) == (status) && strstr(tuned_last_error(), words))

static _Alignas(256) float in[8] = {1, 2, 3, 4, 5, 6, 7};
static _Alignas(256) float weight[4] = {1, 10, 100};
static _Alignas(256) char room[512];
static float y[6];
static int64_t seen[2];

static void runs(void) {
  struct CUstream_st* const stream = (struct CUstream_st*)room;
  size_t bytes = 0;
  REQUIRE(tuned_scaled_workspace(8, 8, 2, false, in, weight, (float*)room, seen, &bytes) ==
          tuned_ok);
  REQUIRE(bytes == 8 * sizeof(float));

  memset(room, 0x55, sizeof room);
  REQUIRE(tuned_scaled_run(2, 3, 3, true, in, weight, y, seen, room, 12, stream) == tuned_ok);
  float const wanted[] = {-3, -12, -60, -150, -900, -1800};
  REQUIRE(memcmp(y, wanted, sizeof y) == 0 && seen[1] == (int64_t)stream);

  int32_t x[] = {1, 2, 3};
  int32_t const step[] = {10, 20, 30};
  int32_t pairs[2];
  tuned_launcher* launcher = NULL;
  REQUIRE(tuned_bump_prepare(3, x, step, pairs, NULL, 0, NULL, &launcher) == tuned_ok && x[0] == 1);
  REQUIRE(tuned_launch(launcher, NULL) == tuned_ok && tuned_launch(launcher, NULL) == tuned_ok);
  REQUIRE(pairs[0] == 63 && pairs[1] == 63 && x[0] == 21);
  tuned_release(launcher);
  REQUIRE(tuned_bump_run(0, NULL, NULL, NULL, NULL, 0, NULL) == tuned_ok);
}

static void refuses(void) {
  REFUSED(tuned_scaled_run(2, 3, 2, false, in, weight, y, seen, room, 11, NULL),
          tuned_small_workspace, "12 bytes");
  REFUSED(tuned_scaled_run(2, 3, 2, false, in, weight, y, seen, room + 8, 99, NULL),
          tuned_bad_argument, "aligned to 256");
  REFUSED(tuned_scaled_run(2, 3, 2, false, NULL, weight, y, seen, room, 99, NULL),
          tuned_bad_argument, "in is null");
  REFUSED(tuned_scaled_run(2, 3, 2, false, in, weight, in + 2, seen, room, 99, NULL),
          tuned_bad_argument, "in and y overlap");
  REFUSED(tuned_scaled_run(-2, 3, 2, false, in, weight, y, seen, room, 99, NULL),
          tuned_bad_argument, "rows is -2");
  REFUSED(tuned_scaled_run(2, 3 + (1LL << 32), 2, false, in, weight, y, seen, room, 99, NULL),
          tuned_bad_argument, "cols is 4294967299");
  REFUSED(tuned_scaled_run(2, 3, 2, false, in, weight + 1, y, seen, room, 99, NULL),
          tuned_unsupported, "weight must be aligned to 8");
  REFUSED(tuned_scaled_run(0, 3, 2, false, in, weight, y, seen, room, 99, NULL), tuned_unsupported,
          "still has results");
  REFUSED(tuned_launch(NULL, NULL), tuned_bad_argument, "launcher is null");
}

int main(void) {
  runs();
  refuses();
  return 0;
}
