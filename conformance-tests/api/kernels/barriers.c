// Kernels whose items wait for each other.
#include <offload/device.h>

static size_t items(void) { return olGroupSize(0) * olGroupSize(1) * olGroupSize(2); }

static size_t item(void) { return olItemId(0) + olGroupSize(0) * (olItemId(1) + olGroupSize(1) * olItemId(2)); }

static size_t group(void) { return olGroupId(0) + olNumGroups(0) * (olGroupId(1) + olNumGroups(1) * olGroupId(2)); }

__attribute__((noinline)) static uint32_t from_next_item(uint32_t value) {
  OL_SHARED uint32_t values[1024];
  values[item()] = value;
  olGroupBarrier();
  value = values[(item() + 1) % items()];
  olGroupBarrier();
  return value;
}

// Each group rotates its own part of `values` to the left, by its number modulo 3. So some never come to a barrier.
OL_KERNEL(rotate, uint32_t *values) {
  uint32_t value = values[group() * items() + item()];
  for (size_t turn = 0; turn < group() % 3; turn++)
    value = from_next_item(value);
  values[group() * items() + item()] = value;
}

// What the items wrote to device memory is there after a barrier, too.
OL_KERNEL(sum_in_place, uint32_t *values) {
  values += group() * items();
  for (size_t half = items() / 2; half > 0; half /= 2) {
    if (item() < half)
      values[item()] += values[item() + half];
    olGroupBarrier();
  }
}
