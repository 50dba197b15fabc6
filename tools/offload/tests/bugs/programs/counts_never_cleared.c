//! warning: a kernel seems to have added to `bins` while it was uninitialised
#include "bug.h"

int main(void) {
  int bins[8] = {0};
#pragma omp target map(BUG(from, tofrom) : bins) // reported here
  for (int i = 0; i < 80; i++)
    bins[i % 8]++;
  return BUG(0, bins[0] != 10);
}
