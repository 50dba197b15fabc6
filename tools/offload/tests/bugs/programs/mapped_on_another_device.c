//! error: a kernel writes `buffer`, which is on another device, device 1
#include "bug.h"

int main(void) {
  int *buffer = omp_target_alloc(64, 1);
#pragma omp target device(BUG(0, 1)) is_device_ptr(buffer)
  buffer[2] = 1; // reported here
  omp_target_free(buffer, 1);
  return 0;
}
