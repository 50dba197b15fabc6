//! error: a kernel writes before the start of `row[1:n]`
#include "bug.h"

int main(void) {
  int n = 30, *row = calloc(n + 1, sizeof *row);
#pragma omp target map(tofrom : row[1 : n])
  for (int i = n; i >= BUG(0, 1); i--)
    row[i] = i; // reported here, with keys
  return row[1] != 1;
}
