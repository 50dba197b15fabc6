// The OpenMP runtime's own time on the host for a GPU region. It runs on the CUDA driver double with
// CUDA_DOUBLE_QUICK=timed, and takes out the double's time. Prints "name nanoseconds" rows.
#include <dlfcn.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#include "operation.h"

enum { ROUNDS = 20, COUNT = 1000 };

static const char *const measured[] = {"launch_and_wait", "region_present_data", "region_fresh_maps",
                                       "region_reduction"};

data_sizes sizes;

static uint64_t (*double_calls)(void), (*double_nanoseconds)(void);
static int (*get_version)(int *version);

static void *driver_function(const char *name) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW), *function = driver ? dlsym(driver, name) : NULL;
  if (!function) errx(1, "this needs the driver double: %s", dlerror());
  return function;
}

// Best of ROUNDS. `unseen` is what a driver call costs that the double's own clock does not see.
static double nanoseconds_outside_driver(void (*repeat)(long count), double unseen) {
  double best = INFINITY;
  for (int round = 0; round < ROUNDS; round++) {
    uint64_t calls = double_calls(), inside = double_nanoseconds();
    double begin = now();
    repeat(COUNT);
    double total = (now() - begin) * 1e9;
    calls = double_calls() - calls, inside = double_nanoseconds() - inside;
    if (inside == 0) errx(1, "the double timed no call; is CUDA_DOUBLE_QUICK=timed?");

    double each = (total - inside - calls * unseen) / COUNT;
    if (each < best) best = each;
  }
  return best;
}

static void bare_driver_calls(long count) {
  for (int version; count--;) get_version(&version);
}

int main(void) {
  start();
  double_calls = driver_function("cuda_double_calls");
  double_nanoseconds = driver_function("cuda_double_nanoseconds");
  get_version = driver_function("cuDriverGetVersion");
  double unseen = nanoseconds_outside_driver(bare_driver_calls, 0);

  for (size_t i = 0; i < LENGTH(measured); i++) {
    const operation *operation = find_launch(measured[i]);
    prepare_and_check(operation);
    printf("%s %.0f\n", operation->name, nanoseconds_outside_driver(operation->repeat, unseen));
  }
  stop();
}
