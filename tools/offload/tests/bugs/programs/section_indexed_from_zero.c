//! error: a kernel writes before the start of `field[half:half]`
#include "bug.h"

int main(void) {
  int half = 1 << 20;
  float *field = calloc(2 * half, sizeof *field);
#pragma omp target map(tofrom : field[half : half])
  for (int i = 0; i < half; i++)
    field[BUG(i, half + i)] = 1; // reported here
  return field[half] != 1;
}
