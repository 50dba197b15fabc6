//! error: a kernel reads host memory that is not mapped, through `scale`
//! is in the stack
#include "bug.h"

int main(void) {
  double factor = 2, *scale = &factor, result;
#pragma omp target map(from : result) BUG(, map(to : scale[0 : 1]))
  result = 21 * *scale; // reported here
  return result != 42;
}
