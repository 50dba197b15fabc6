//! error: a kernel crashes: arithmetic error (SIGFPE)
#include "bug.h"

int main(void) {
  int total = 12, count = BUG(0, 4);
#pragma omp target map(total)
  total /= count; // reported here
  return total != 3;
}
