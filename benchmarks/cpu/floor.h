// What a row's floor does in place of the runtime. With no offload target, a region is a plain block of the host's.
#pragma once
#include <stdlib.h>
#include <string.h>

#ifndef FLOOR
#define floor_copy(address, bytes) ((void)0)
#else

// Stands for one copy that the row's directives ask for, in either direction.
static inline void floor_copy(const void *address, size_t bytes) {
  static _Thread_local char small[4096] __attribute__((aligned(64)));
  static char large[64 << 20] __attribute__((aligned(4096)));
  char *device = bytes <= sizeof small ? small : large;
  memcpy(device, address, bytes);
  __asm__ volatile("" : : "r"(device) : "memory");
}

static inline void *floor_alloc(size_t bytes) {
  void *volatile block = malloc(bytes);
  return block;
}

// For two dimensions.
__attribute__((noinline, unused)) static int floor_rect(void *to, const void *from, size_t element, const size_t *volume,
                                                        const size_t *to_at, const size_t *from_at,
                                                        const size_t *to_shape, const size_t *from_shape) {
  for (size_t row = 0; row < volume[0]; row++)
    memcpy((char *)to + ((to_at[0] + row) * to_shape[1] + to_at[1]) * element,
           (const char *)from + ((from_at[0] + row) * from_shape[1] + from_at[1]) * element, volume[1] * element);
  return 0;
}

#define omp_target_alloc(bytes, device) floor_alloc(bytes)
#define omp_target_free(block, device) free(block)
#define omp_target_memcpy(to, from, bytes, to_offset, from_offset, ...) \
  (memcpy((char *)(to) + (to_offset), (char *)(from) + (from_offset), bytes), 0)
#define omp_target_memcpy_rect(to, from, element, rank, volume, to_at, from_at, to_shape, from_shape, ...) \
  floor_rect(to, from, element, volume, to_at, from_at, to_shape, from_shape)
#endif
