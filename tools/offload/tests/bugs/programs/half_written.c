//! error: uninitialised device data is copied back to the host from `evens[0:n]`
//! 200 of its 400 bytes are uninitialised, the first at byte 4
#include "bug.h"

int main(void) {
  int n = 100, *evens = calloc(n, sizeof *evens);
#pragma omp target map(BUG(from, tofrom) : evens[0 : n]) // reported here
  for (int i = 0; i < n; i += 2)
    evens[i] = i;
  return evens[2] != 2;
}
