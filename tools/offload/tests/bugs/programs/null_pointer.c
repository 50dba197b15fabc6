//! error: a kernel writes through a null pointer
//! may come from `slot`
#include "bug.h"

int main(void) {
  int cell = 0, *slot = BUG(NULL, &cell);
#pragma omp target map(cell)
  *slot = 1; // reported here
  return cell != 1;
}
