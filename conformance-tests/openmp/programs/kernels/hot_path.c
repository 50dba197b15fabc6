// What a construct may cost once its data is present, counted rather than timed.
//! cpu-only = "the count would take in the driver's allocations"
#include "device.h"

extern void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);

static _Thread_local int allocations;

void *malloc(size_t size) { return allocations++, __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return allocations++, __libc_calloc(count, size); }
void *realloc(void *block, size_t size) { return allocations++, __libc_realloc(block, size); }

static int grid[64], halo[8];

static void step(int *values, int amount) {
#pragma omp target update to(halo)
#pragma omp target map(values[0 : 64])
  values[0] += amount + halo[0];
}

CASE(launches_and_updates_of_present_data_allocate_nothing) {
#pragma omp target data map(grid, halo)
  {
    step(grid, 1);
    // Starting the device did allocate, so the count does see the runtime.
    CHECK(allocations > 0);
    allocations = 0;
    for (int i = 0; i < 100; i++)
      step(grid, 1);
    CHECK_EQ(allocations, 0);
  }
  CHECK_EQ(grid[0], 101);
}
