//! error: a kernel reads past the end of `x[0:n]`
#include "bug.h"

int main(void) {
  int n = 10001;
  double *x = calloc(n + 1, sizeof *x), sum = 0;
#pragma omp target parallel for map(to : x[0 : n]) reduction(+ : sum)
  for (int i = 0; i < BUG(n, n - 1); i++)
    sum += x[i + 1] - x[i]; // reported here
  return sum != 0;
}
