// The triad as a loop under the host's OpenMP.
#include <stdlib.h>

#include "contender.h"

static arrays all;

bool start(arrays given, const char *kernels_file) {
  all = given;
  return false;
}

void run_triad(size_t length, bool is_masked) {
  float *a = all.a, *b = all.b, *c = all.c;
#pragma omp parallel for simd firstprivate(a, b, c)
  for (size_t i = 0; i < length; i++)
    a[i] = b[i] + 3 * c[i];
}

void run_empty(size_t groups, size_t group_size) { abort(); }
void run_product(size_t order) { abort(); }
void fetch(void) {}
