//! error: uninitialised device data is copied back to the host from memory from omp_target_alloc
#include "bug.h"

int main(void) {
  long results[4], *on_device = omp_target_alloc(sizeof results, 0);
#pragma omp target is_device_ptr(on_device)
  for (int i = BUG(1, 0); i < 4; i++)
    on_device[i] = i;
  omp_target_memcpy(results, on_device, sizeof results, 0, 0, omp_get_initial_device(), 0); // reported here
  omp_target_free(on_device, 0);
  return results[3] != 3;
}
