// The twin fetches only what has been written, first in one piece and then with a stride.
//! error: uninitialised device data is copied back to the host from `table[0:16]`
#include "bug.h"

int main(void) {
  float table[16];
#pragma omp target data map(alloc : table)
  {
#pragma omp target
    for (int i = 0; i < 16; i += i < 8 ? 1 : 2)
      table[i] = i;
#pragma omp target update from(table[0 : BUG(16, 8)]) // reported here
#pragma omp target update from(table[8 : 4 : 2])
  }
  return table[14] != 14;
}
