// kernels.cl has the same in OpenCL C.
#include <offload/device.h>

#include "contender.h"

OL_KERNEL(empty) {}

OL_KERNEL(triad, float *a, const float *b, const float *c, size_t length) {
  size_t i = olGlobalId(0);
  if (olGlobalIdIsBelow(0, length))
    a[i] = b[i] + 3 * c[i];
}

OL_KERNEL(masked_triad, float *a, const float *b, const float *c, size_t length) {
  size_t i = olGlobalId(0);
  if (i < length)
    a[i] = b[i] + 3 * c[i];
}

OL_KERNEL(product, float *a, const float *b, const float *c, size_t order) {
  OL_SHARED float left[TILE][TILE], right[TILE][TILE];
  size_t x = olItemId(0), y = olItemId(1), column = olGlobalId(0), row = olGlobalId(1);
  float sum = 0;
  for (size_t start = 0; start < order; start += TILE) {
    left[y][x] = b[row * order + start + x];
    right[y][x] = c[(start + y) * order + column];
    olGroupBarrier();
    for (int k = 0; k < TILE; k++)
      sum += left[y][k] * right[k][x];
    olGroupBarrier();
  }
  a[row * order + column] = sum;
}
