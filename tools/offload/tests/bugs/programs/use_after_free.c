//! error: a kernel writes freed device memory, which was `work`
//! and was freed at
#include "bug.h"

int main(void) {
  int *work = omp_target_alloc(256, 0);
  BUG(omp_target_free(work, 0), );
  int *other = omp_target_alloc(256, 0);
#pragma omp target is_device_ptr(work)
  work[0] = 1; // reported here
  BUG(, omp_target_free(work, 0));
  omp_target_free(other, 0);
  return 0;
}
