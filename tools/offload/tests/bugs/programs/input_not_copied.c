// The poison is a NaN, so it survives arithmetic.
//! error: uninitialised device data is copied back to the host from `y`
#include "bug.h"

int main(void) {
  double x[32] = {1}, y[32] = {1};
#pragma omp target map(BUG(alloc, to) : x) map(tofrom : y) // reported here
  for (int i = 0; i < 32; i++)
    y[i] += 2 * x[i];
  return BUG(0, y[0] != 3);
}
