// Regions that repeat `ROUNDS` times. A case named `present_data...` must take one launch and one wait for each.
#include "device.h"

#include <pthread.h>

enum { LARGE = 1 << 19 };

static long small[16], other[16], large[LARGE];

#define REPEAT for (int round = atoi(getenv("ROUNDS")); round > 0; round--)

static void *use_present_data(void *device) {
  omp_set_default_device((intptr_t)device);
#pragma omp target data map(small)
  REPEAT {
#pragma omp target teams distribute parallel for
    FILL(small, 16, i + round);
  }
  return NULL;
}

static void *use_fresh_maps(void *device) {
  omp_set_default_device((intptr_t)device);
  REPEAT {
#pragma omp target map(small) map(to : other)
    small[0] = other[0];
  }
  return NULL;
}

static void on_another_thread(void *(*body)(void *), intptr_t device) {
  pthread_t thread;
#pragma omp target
  small[0]++;
  CHECK_EQ(pthread_create(&thread, NULL, body, (void *)device), 0);
  CHECK_EQ(pthread_join(thread, NULL), 0);
}

CASE(present_data) { use_present_data(0); }
CASE(present_data_on_the_second_device) { use_present_data((void *)1); }
CASE(present_data_on_another_thread) { on_another_thread(use_present_data, 0); }
CASE(small_fresh_maps) { use_fresh_maps(0); }
CASE(small_fresh_maps_on_the_second_device) { use_fresh_maps((void *)1); }
CASE(small_fresh_maps_on_another_thread) { on_another_thread(use_fresh_maps, 1); }

CASE(devices_in_turn) {
  REPEAT for (int device = 0; device < 2; device++) {
#pragma omp target map(small) device(device)
    small[0]++;
  }
}

CASE(a_large_fresh_map) {
  REPEAT {
#pragma omp target map(large)
    large[0]++;
  }
}

CASE(a_result_alone) {
  REPEAT {
#pragma omp target map(from : small)
    small[0] = 1;
  }
}

CASE(scratch_space_alone) {
  REPEAT {
#pragma omp target map(alloc : small)
    small[0] = 1;
  }
}

CASE(a_reduction) {
  long sum = 0;
  REPEAT {
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < 100000; i++)
      sum += i;
  }
}

CASE(firstprivate_aggregates) {
  long third[16] = {0};
#pragma omp target data map(small)
  REPEAT {
#pragma omp target firstprivate(other, third)
    small[0] = other[round % 16] + third[round % 16];
  }
}

CASE(many_firstprivate_aggregates) {
  long a[2] = {0}, b[2] = {0}, c[2] = {0}, d[2] = {0}, e[2] = {0}, f[2] = {0};
#pragma omp target data map(small)
  REPEAT {
#pragma omp target firstprivate(a, b, c, d, e, f)
    small[0] = a[1] + b[1] + c[1] + d[1] + e[1] + f[round % 2];
  }
}

CASE(attached_pointers) {
  struct { long *left, count, *right; } pair = {small, 16, other};
  REPEAT {
#pragma omp target map(pair, pair.left[0 : 16], pair.right[0 : 16])
    pair.left[0] = pair.right[0];
  }
}

CASE(updates) {
#pragma omp target data map(small, other, large)
  REPEAT {
#pragma omp target update to(small)
#pragma omp target update from(small, other)
#pragma omp target update to(large)
  }
}

CASE(an_update_from_the_device) {
#pragma omp target data map(small)
  REPEAT {
#pragma omp target update from(small)
  }
}

CASE(enter_and_exit_data) {
  REPEAT {
#pragma omp target enter data map(to : small, other)
#pragma omp target exit data map(from : small, other)
  }
}
