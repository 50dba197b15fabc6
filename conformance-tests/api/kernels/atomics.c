// Kernels whose items all change the same variables.
#include <offload/device.h>

#define ARITHMETIC(type)                                                       \
  OL_KERNEL(arithmetic_##type, type *at) {                                     \
    type id = olGlobalId(0), seen = olAtomicLoad(&at[4]), expected;            \
    olAtomicAdd(&at[0], 3);                                                    \
    olAtomicSub(&at[1], 2);                                                    \
    olAtomicMin(&at[2], 100 - id);                                             \
    olAtomicMax(&at[3], id - 100);                                             \
    do                                                                         \
      expected = seen;                                                         \
    while ((seen = olAtomicCompareExchange(&at[4], seen, seen + 1)) != expected); \
    olAtomicAdd(&at[6], olAtomicExchange(&at[5], 1));                          \
    olAtomicStore(&at[7], 9);                                                  \
  }

ARITHMETIC(int32_t)
ARITHMETIC(int64_t)
ARITHMETIC(float)
ARITHMETIC(double)

OL_KERNEL(bits, uint64_t *at) {
  uint64_t bit = 1ull << olGlobalId(0) % 40;
  olAtomicOr(&at[0], bit);
  olAtomicAnd(&at[1], ~bit);
  olAtomicXor(&at[2], bit);
  olAtomicMax(&at[3], bit << 24);
}

// Each group counts its items in shared memory. The last to finish adds up all the counts, after them.
OL_KERNEL(count_in_two_steps, uint32_t *counts, uint32_t *finished) {
  OL_SHARED uint32_t count;
  if (olItemId(0) == 0)
    count = 0;
  olGroupBarrier();
  if (olAtomicAdd(&count, 1) + 1 < olGroupSize(0))
    return;
  counts[olGroupId(0)] = olAtomicLoad(&count);
  olMemoryFence();
  if (olAtomicAdd(finished, 1) + 1 < olNumGroups(0))
    return;
  olMemoryFence();
  for (size_t group = 0; group < olNumGroups(0); group++)
    counts[olNumGroups(0)] += olAtomicLoad(&counts[group]);
}
