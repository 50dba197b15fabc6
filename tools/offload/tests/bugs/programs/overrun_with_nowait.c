//! error: a kernel writes past the end of `right[0:n]`
#include "bug.h"

int main(void) {
  int n = 1000, *left = calloc(n, sizeof *left), *right = calloc(n, sizeof *right);
#pragma omp target nowait map(tofrom : left[0 : n])
  for (int i = 0; i < 3000000; i++)
    left[i % n] = 1;
#pragma omp target nowait map(tofrom : right[0 : n])
  right[BUG(n, n - 1)] = 1; // reported here
#pragma omp taskwait
  return left[0] != 1 || right[n - 1] != 1;
}
