//! error: a kernel writes host memory that is not mapped, through a pointer in `vector`
//! the pointer is at byte 8
#include "bug.h"

int main(void) {
  struct {
    long length;
    float *data;
  } vector = {4, calloc(4, sizeof(float))};
#pragma omp target map(to : vector) BUG(, map(vector.data[0 : 4]))
  vector.data[vector.length - 1] = 1; // reported here
  return vector.data[3] != 1;
}
