//! error: a kernel writes past the end of `to[0:n]`
#include "bug.h"

int main(void) {
  size_t n = 1000;
  char *from = calloc(2 * n, 1), *to = calloc(2 * n, 1);
#pragma omp target map(to : from[0 : 2 * n]) map(tofrom : to[0 : n])
  memcpy(to, from, BUG(2 * n, n)); // reported here
  return *to;
}
