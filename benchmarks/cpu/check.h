// Every benchmark checks its results. The floor is the same source, built with -DFLOOR and no offload target.
#pragma once
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef FLOOR
enum { OFFLOADS = 0 };
#else
enum { OFFLOADS = 1 };
#endif

#define EXPECT(condition) ((condition) ? (void)0 : wrong_result(__FILE__, __LINE__, #condition))

static inline void wrong_result(const char *file, int line, const char *condition) {
  fprintf(stderr, "%s:%d: wrong result: %s\n", file, line, condition);
  exit(1);
}

static inline void expect_a_device(void) {
  int on_device = 0;
#pragma omp target map(from: on_device)
  on_device = !omp_is_initial_device();
  EXPECT(on_device == OFFLOADS);
}
