// Regions that need more of a GPU: the host's memory, a heap, a stack.
#include "cases.h"
#include <omp.h>

enum { COUNT = 1000 };

#pragma omp declare target
__attribute__((noinline)) static int descend(int depth) {
  volatile int here = depth;
  return depth ? descend(depth - 1) + here : 0;
}
#pragma omp end declare target

static void scale(int *values) {
#pragma omp target teams distribute parallel for map(values[ : COUNT])
  for (int index = 0; index < COUNT; index++)
    values[index] *= 2;
}

// The first region starts the device.
CASE(map_array) {
  int first = 0, *values = calloc(COUNT, sizeof *values);
#pragma omp target map(first)
  first++;
  printf("the array is at %zu\n", (size_t)values);
  mark("before");
  scale(values);
  mark("after");
}

CASE(allocate) {
  void *block;
#pragma omp target map(from : block)
  block = malloc(16);
}

CASE(recurse) {
  int depth = 10;
#pragma omp target map(depth)
  depth = descend(depth);
}

int main(int count, char **arguments) { run_case(arguments); }
