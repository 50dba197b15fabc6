//! error: a kernel crashes: stack overflow (SIGSEGV)
#include "bug.h"

#pragma omp begin declare target
static long depth_of(long level) { return level == 0 ? 0 : 1 + depth_of(level - 2); } // reported here
#pragma omp end declare target

int main(void) {
  long depth = BUG(7, 8);
#pragma omp target map(depth)
  depth = depth_of(depth);
  return depth != 4;
}
