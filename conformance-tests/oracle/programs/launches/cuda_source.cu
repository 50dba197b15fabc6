// `<<<...>>>` launches, whose arguments clang 22 and clang 23 pass differently.
//! flags = ["-g0"]
#include "check.h"

extern "C" void *llvm_omp_target_alloc_shared(size_t bytes, int device);

struct Odd {
  char bytes[3];
};

struct Large {
  double weights[20];
};

static long *new_data(long value) {
  long *data = (long *)llvm_omp_target_alloc_shared(sizeof *data, 0);
  *data = value;
  return data;
}

__global__ void scalars(float a, long *out, char b, double c, short d) { *out = a + b + c + d; }
__global__ void structures(char first, Odd odd, Large large, long *out) {
  *out = first + odd.bytes[2] + large.weights[19];
}
__global__ void pointer(long *out) { *out = 1; }

CASE(arguments_of_every_shape) {
  for (char round = 1; round <= 4; round++) {
    Large large;
    FILL(large.weights, 20, i * round);
    scalars<<<1, 1>>>(1.5f * round, new_data(round), -round, 2.25, 300);
    structures<<<1, 1>>>(round, Odd{{1, 2, round}}, large, new_data(-round));
    pointer<<<1, 1>>>(new_data(7));
  }
}

CASE(grids) {
  for (unsigned size = 1; size <= 1024; size *= 2)
    pointer<<<1000 * size + 1, size>>>(new_data(size));
}

CASE(three_dimensions_and_shared_memory) {
  dim3 grid(2), block(7);
  grid.y = 3, grid.z = 5, block.y = 4, block.z = 6;
  pointer<<<grid, block, 1024>>>(new_data(1));
}
