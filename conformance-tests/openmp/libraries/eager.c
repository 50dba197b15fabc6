// A library that offloads while it loads and unloads, when the loader holds its lock.
#include <stdlib.h>

int total;
#pragma omp declare target enter(total)

int add(int amount) {
  int sum;
#pragma omp target map(from : sum)
  sum = total += amount;
  return sum;
}

__attribute__((constructor)) static void on_load(void) { add(100); }

__attribute__((destructor)) static void on_unload(void) {
  if (add(0) < 100)
    abort();
}
