// It happens a hundred times, and is said once.
//! warning: the host has changed `weights`, and the kernel gets the device's older copy
//! differs from byte 8 on
#include "bug.h"

int main(void) {
  int weights[4] = {0}, seen = 0;
#pragma omp target data map(to : weights)
  for (int step = 1; step <= 100; step++) {
    weights[2] = step;
#ifdef FIXED
#pragma omp target update to(weights[2 : 1])
#endif
#pragma omp target map(to : weights) map(from : seen) // reported here
    seen = weights[2];
  }
  return seen != BUG(0, 100);
}
