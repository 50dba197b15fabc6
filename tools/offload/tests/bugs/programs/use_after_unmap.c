//! error: a kernel reads freed device memory, which was `samples`
//! and was unmapped at
#include "bug.h"

int main(void) {
  int samples[8] = {5}, first;
#pragma omp target enter data map(to : samples)
  int *kept = omp_get_mapped_ptr(samples, 0);
#ifndef FIXED
#pragma omp target exit data map(release : samples)
#endif
#pragma omp target is_device_ptr(kept) map(from : first)
  first = kept[0]; // reported here
#pragma omp target exit data map(release : samples)
  return first != 5;
}
