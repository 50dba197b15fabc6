//! error: a kernel crashes: abort (SIGABRT)
#include "bug.h"

int main(void) {
  int is_sound = BUG(0, 1);
#pragma omp target
  if (!is_sound)
    abort(); // reported here
  return 0;
}
