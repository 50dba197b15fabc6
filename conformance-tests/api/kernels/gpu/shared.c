// Kernels whose threads hand each other values through shared memory.
#include "kernel.h"

#define STATIC_WORDS 1000

static __gpu_local uint32_t fixed[STATIC_WORDS] __attribute__((loader_uninitialized));
extern __gpu_local uint32_t dynamic[];

static void number(__gpu_local uint32_t *words, uint32_t count, uint32_t first) {
  for (uint32_t i = __gpu_thread_id(0); i < count; i += __gpu_num_threads(0))
    words[i] = first + i;
}

static void reverse(uint32_t *out, __gpu_local uint32_t *words, uint32_t count) {
  for (uint32_t i = __gpu_thread_id(0); i < count; i += __gpu_num_threads(0))
    out[i] = words[count - 1 - i];
}

// Each group counts down through its own part of `out`.
KERNEL(count_down_dynamic, (uint32_t *, out), (uint32_t, count)) {
  number(dynamic, count, (__gpu_num_blocks(0) - 1 - __gpu_block_id(0)) * count);
  __gpu_sync_threads();
  reverse(out + __gpu_block_id(0) * count, dynamic, count);
}

// One group counts down from `STATIC_WORDS + count`.
KERNEL(count_down_both, (uint32_t *, out), (uint32_t, count)) {
  number(fixed, STATIC_WORDS, count);
  number(dynamic, count, 0);
  __gpu_sync_threads();
  reverse(out, fixed, STATIC_WORDS);
  reverse(out + STATIC_WORDS, dynamic, count);
}
