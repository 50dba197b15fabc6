// What `compare` and its workers share.
#pragma once
#include <err.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

enum { SMALL_COPY_BYTES = 8 };

typedef struct {
  size_t copy_bytes;
  size_t triad_length;
} data_sizes;

// In a full run each of the triad's arrays is several times as large as a GPU's cache.
static inline data_sizes sizes_for(bool is_short) {
  return is_short ? (data_sizes){1 << 20, 1 << 16} : (data_sizes){64 << 20, 1 << 25};
}

// A driver double records launches and runs no kernel.
static inline bool kernels_run(void) {
  const char *kernels = getenv("OFFLOAD_TEST_KERNELS");
  return !kernels || strcmp(kernels, "recorded") != 0;
}

static inline double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}
