// What the tests of every language launch.
#include <offload/device.h>

int32_t offset = 7;

struct pair {
  int8_t small;
  double large;
};

// Each item stores a sum in which every argument, and the variable, has a decimal place of its own.
OL_KERNEL(mix, double *sums, int16_t tens, float hundreds, struct pair pair) {
  size_t i = (olGlobalId(2) * olGlobalSize(1) + olGlobalId(1)) * olGlobalSize(0) + olGlobalId(0);
  sums[i] = offset + 10 * tens + 100 * hundreds + 1000 * pair.small + 10000 * pair.large + 100000.0 * i;
}

// Reverses a group's values by way of its dynamic shared memory.
OL_KERNEL(reverse, int32_t *values) {
  int32_t *shared = olDynamicSharedMemory();
  shared[olItemId(0)] = values[olItemId(0)];
  olGroupBarrier();
  values[olItemId(0)] = shared[olGroupSize(0) - 1 - olItemId(0)];
}

OL_KERNEL(idle) {}

// Fails as it runs, in a group of two or more.
OL_KERNEL(diverge) {
  if (olItemId(0) == 0)
    olGroupBarrier();
}
