//! error: a kernel writes past the end of `cells`
//! it has 40 bytes, was allocated at
#include "bug.h"

int main(void) {
  int n = 10, *cells = omp_target_alloc(BUG(n, (n + 1)) * sizeof *cells, 0);
#pragma omp target is_device_ptr(cells)
  cells[n] = 0; // reported here, with keys
  omp_target_free(cells, 0);
  return 0;
}
