// Kernels whose threads hand each other values through shared memory.
#include <offload/device.h>

#define STATIC_WORDS 1000

static void number(uint32_t *words, uint32_t count, uint32_t first) {
  for (uint32_t i = olItemId(0); i < count; i += olGroupSize(0))
    words[i] = first + i;
}

static void reverse(uint32_t *out, uint32_t *words, uint32_t count) {
  for (uint32_t i = olItemId(0); i < count; i += olGroupSize(0))
    out[i] = words[count - 1 - i];
}

// Each group counts down through its own part of `out`.
OL_KERNEL(count_down_dynamic, uint32_t *out, uint32_t count) {
  uint32_t *dynamic = olDynamicSharedMemory();
  number(dynamic, count, (olNumGroups(0) - 1 - olGroupId(0)) * count);
  olGroupBarrier();
  reverse(out + olGroupId(0) * count, dynamic, count);
}

// One group counts down from `STATIC_WORDS + count`.
OL_KERNEL(count_down_both, uint32_t *out, uint32_t count) {
  OL_SHARED uint32_t fixed[STATIC_WORDS];
  uint32_t *dynamic = olDynamicSharedMemory();
  number((uint32_t *)fixed, STATIC_WORDS, count);
  number(dynamic, count, 0);
  olGroupBarrier();
  reverse(out, (uint32_t *)fixed, STATIC_WORDS);
  reverse(out + STATIC_WORDS, dynamic, count);
}

OL_KERNEL(misalignment, uint32_t *out) {
  OL_SHARED volatile char odd[3];
  odd[0] = 0;
  volatile uintptr_t address = (uintptr_t)olDynamicSharedMemory();
  *out = address % 16 + odd[0];
}
