// A library that offloads while it loads and unloads, when the loader holds its lock.
#include <omp.h>
#include <stdlib.h>

int total;
#pragma omp declare target enter(total)

static int first_device;

static int add_on(int device, int amount) {
  int sum;
#pragma omp target device(device) map(from : sum)
  sum = __atomic_add_fetch(&total, amount, __ATOMIC_RELAXED);
  return sum;
}

int add(int amount) { return add_on(omp_get_default_device(), amount); }

__attribute__((constructor)) static void on_load(void) {
  first_device = omp_get_default_device();
  add_on(first_device, 100);
}

static void on_unload(void) {
  if (add_on(first_device, 0) < 100)
    abort();
}

#ifdef ON_GPU
// This runs at `dlclose` too, but at exit it comes before the driver shuts down.
__attribute__((constructor)) static void arrange_unload(void) { atexit(on_unload); }
#else
__attribute__((destructor)) static void destructor_function(void) { on_unload(); }
#endif
