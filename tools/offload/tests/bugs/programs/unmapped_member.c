//! error: a kernel reads past the end of
#include "bug.h"

int main(void) {
  struct {
    long low[4], high[4];
  } limits = {{1}, {2}};
  long top = 0;
#ifdef FIXED
#pragma omp target map(to : limits.low, limits.high) map(from : top)
#else
#pragma omp target map(to : limits.low) map(from : top)
#endif
  top = limits.high[0]; // reported here
  return top != 2;
}
