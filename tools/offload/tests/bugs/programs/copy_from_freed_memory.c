//! error: a routine's source lies in memory from omp_target_alloc, which is freed
#include "bug.h"

int main(void) {
  int host = omp_get_initial_device(), value = 3, *cell = omp_target_alloc(sizeof value, 0);
  omp_target_memcpy(cell, &value, sizeof value, 0, 0, 0, host);
#pragma omp target is_device_ptr(cell)
  ++*cell;
  BUG(omp_target_free(cell, 0), );
  omp_target_memcpy(&value, cell, sizeof value, 0, 0, host, 0); // reported here
  BUG(, omp_target_free(cell, 0));
  return BUG(0, value != 4);
}
