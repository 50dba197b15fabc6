// What the two sides of `cargo xtask bench remote` share. Each prints "name nanoseconds" rows.
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SMALL_MAP = 512, LARGE_COPY = 64 << 20, ROUNDS = 3 };

static inline void expect(int holds, const char *what) {
  if (!holds) {
    fprintf(stderr, "failed: %s\n", what);
    exit(EXIT_FAILURE);
  }
}

static inline double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

// After a round to warm up, prints ROUNDS samples. A round lasts about 10 ms, or one call if that is longer.
static inline void measure(const char *name, void (*operation)(void), int operations_per_call) {
  operation();
  long calls = 0;
  for (double start = nanoseconds(); nanoseconds() - start < 1e7; calls++)
    operation();
  for (int round = 0; round < ROUNDS; round++) {
    double start = nanoseconds();
    for (long call = 0; call < calls; call++)
      operation();
    printf("%s %.1f\n", name, (nanoseconds() - start) / calls / operations_per_call);
  }
}

static inline int is_start_only(void) { return getenv("BENCHMARK_START_ONLY") != NULL; }

static inline char *filled(char value) {
  char *bytes = malloc(LARGE_COPY);
  expect(bytes != NULL, "malloc");
  return memset(bytes, value, LARGE_COPY);
}

static inline int holds_only(const char *bytes, char value) {
  return bytes[0] == value && !memcmp(bytes, bytes + 1, LARGE_COPY - 1);
}
