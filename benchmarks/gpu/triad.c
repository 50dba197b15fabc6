#include "triad.h"

#include "memory.h"
#include "operation.h"

enum { CHECKED_AT_ONCE = 1 << 16 };

static triad_arrays arrays;

triad_arrays *get_triad_arrays(void) {
  size_t bytes = sizes.triad_length * sizeof(double);
  if (!arrays.a) arrays = (triad_arrays){device_allocate(bytes), device_allocate(bytes), device_allocate(bytes)};
  return &arrays;
}

void check_triad(void) {
  if (!kernels_run()) return;
  static double a[CHECKED_AT_ONCE];
  for (size_t i = 0; i < sizes.triad_length; i++) {
    if (i % CHECKED_AT_ONCE == 0) copy_from_device(a, arrays.a + i, sizeof a);
    double found = a[i % CHECKED_AT_ONCE], expected = TRIAD_B(i) + TRIAD_SCALE * TRIAD_C(i);
    if (found != expected) errx(1, "wrong result: the triad's a[%zu] is %g, not %g", i, found, expected);
  }
}

void free_triad_arrays(void) {
  if (!arrays.a) return;
  device_free(arrays.a);
  device_free(arrays.b);
  device_free(arrays.c);
}
