//! error: a kernel writes host memory that is not mapped, through `values`
//! is in the heap
#include "bug.h"

int main(void) {
  int *values = calloc(16, sizeof *values);
#pragma omp target BUG(, map(values[0 : 16]))
  values[3] = 1; // reported here
  return values[3] != 1;
}
