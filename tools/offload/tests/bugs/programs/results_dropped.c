//! warning: what a kernel wrote to `totals` is dropped unread
#include "bug.h"

int main(void) {
  int totals[4] = {0};
#pragma omp target map(BUG(to, tofrom) : totals) // reported here
  totals[0] = 1;
  return totals[0] != BUG(0, 1);
}
