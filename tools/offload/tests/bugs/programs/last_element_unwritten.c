// Only the type tells this from padding.
//! error: uninitialised device data is copied back to the host from `squares`
//! 4 of its 400 bytes are uninitialised, the first at byte 396
#include "bug.h"

int main(void) {
  _Alignas(16) int squares[100];
#pragma omp target map(from : squares) // reported here
  for (int i = 0; i < BUG(99, 100); i++)
    squares[i] = i * i;
  return squares[3] != 9;
}
