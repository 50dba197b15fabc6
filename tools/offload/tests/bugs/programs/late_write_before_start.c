// By the time of the write, the page is no longer watched, and only its mark gives it away.
//! error: a kernel writes before the start of `counts[0:4]`
#include "bug.h"

int main(void) {
  int *counts = calloc(4, sizeof *counts), last = BUG(-1, 0);
#pragma omp target map(tofrom : counts[0 : 4]) // reported here
  {
    for (int i = 0; i < 100000; i++)
      counts[i % 4]++;
    counts[last] = 7;
  }
  return counts[0] != 7;
}
