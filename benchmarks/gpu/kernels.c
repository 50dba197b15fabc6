// The kernels that the bare driver and the ol* API both launch.
#include <gpuintrin.h>
#include <stddef.h>

#include "triad.h"

static size_t global_index(void) {
  return (size_t)__gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
}

__gpu_kernel void empty(void) {}

__gpu_kernel void fill(double *a, double *b, double *c) {
  size_t i = global_index();
  a[i] = -1;
  b[i] = TRIAD_B(i);
  c[i] = TRIAD_C(i);
}

__gpu_kernel void triad(double *restrict a, const double *restrict b, const double *restrict c) {
  size_t i = global_index();
  a[i] = b[i] + TRIAD_SCALE * c[i];
}
