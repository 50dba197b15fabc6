//! error: a kernel writes past the end of `a[0:n]`
//! it has 400 bytes, was mapped at
//! the access is at its byte 400
#include "bug.h"

int main(void) {
  int n = 100, *a = calloc(n + 1, sizeof *a);
#pragma omp target teams distribute parallel for map(tofrom : a[0 : n])
  for (int i = 0; i < BUG(n + 1, n); i++)
    a[i] = i; // reported here
  return a[99] != 99;
}
