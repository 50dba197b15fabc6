// Prints "name nanoseconds" rows for the contender that it is linked with, and checks what the kernels computed.
#include "../remote/timing.h"
#include "contender.h"

// The large triad's arrays have 128 MiB each, and the small one's 256 KiB.
enum { LARGE = 1 << 25, SMALL = 1 << 16, ORDER = 512 };

static void launch_and_wait(void) { run_empty(1, 1); }
static void launch_64_groups_and_wait(void) { run_empty(64, GROUP); }
static void triad(void) { run_triad(LARGE, false); }
static void masked_triad(void) { run_triad(LARGE, true); }
static void triad_in_cache(void) { run_triad(SMALL, false); }
static void tiled_product(void) { run_product(ORDER); }

// Small whole numbers, so that sums are exact in any order.
static float *numbers(int period) {
  float *values = aligned_alloc(4096, LARGE * sizeof *values);
  expect(values != NULL, "aligned_alloc");
  for (size_t i = 0; i < LARGE; i++)
    values[i] = i % period;
  return values;
}

static void check_triad(arrays all, size_t length) {
  fetch();
  for (size_t i = 0; i < length; i++)
    expect(all.a[i] == all.b[i] + 3 * all.c[i], "the triad's result");
  memset(all.a, 0, length * sizeof *all.a);
}

static void check_product(arrays all) {
  fetch();
  for (size_t row = 0; row < ORDER; row++)
    for (size_t column = row % 8; column < ORDER; column += 8) {
      float sum = 0;
      for (size_t k = 0; k < ORDER; k++)
        sum += all.b[row * ORDER + k] * all.c[k * ORDER + column];
      expect(all.a[row * ORDER + column] == sum, "the product's result");
    }
}

int main(int argc, char **argv) {
  arrays all = {numbers(1), numbers(7), numbers(11), LARGE};
  bool has_grids = start(all, argv[1]);
  measure("triad_in_cache", triad_in_cache, 1);
  check_triad(all, SMALL);
  measure("triad", triad, 1);
  check_triad(all, LARGE);
  measure("masked_triad", masked_triad, 1);
  check_triad(all, LARGE);
  if (has_grids) {
    measure("launch_and_wait", launch_and_wait, 1);
    measure("launch_64_groups_and_wait", launch_64_groups_and_wait, 1);
    measure("tiled_product", tiled_product, 1);
    check_product(all);
  }
}
