//! error: a kernel reads past the end of `part[0:64]`
//! on device 3
#include "bug.h"

int main(void) {
  int total = 0;
#pragma omp parallel for num_threads(4) reduction(+ : total)
  for (int device = 0; device < 4; device++) {
    int part[65] = {[63] = 1}, last = BUG(device == 3 ? 64 : 63, 63), value;
#pragma omp target device(device) map(to : part[0 : 64]) map(from : value)
    value = part[last]; // reported here
    total += value;
  }
  return total != 4;
}
