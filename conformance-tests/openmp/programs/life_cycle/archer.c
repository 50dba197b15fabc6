// libomp tries Archer whenever it finds no tool, which is of use only under ThreadSanitizer.
//! cpu-only = "it is about the host's libraries"
//! flags = ["-rdynamic"]
//! skip-on.remote = "it is about the host's libraries"
#include "device.h"

#include <dlfcn.h>

static int attempts;

// Stands before the C library's.
void *dlopen(const char *name, int mode) {
  attempts += name && !strcmp(name, "libarcher.so");
  return ((__typeof__(dlopen) *)dlsym(RTLD_NEXT, "dlopen"))(name, mode);
}

static int attempts_by_the_first_region(void) {
  int threads = 0;
#pragma omp target map(threads)
  threads = omp_get_num_threads();
  CHECK_EQ(threads + omp_get_num_threads(), 2);
  return attempts;
}

CASE(archer_is_left_out) { CHECK_EQ(attempts_by_the_first_region(), 0); }

//! env.ARCHER_OPTIONS = "verbose=0"
CASE(archer_is_tried_if_it_has_options) { CHECK_EQ(attempts_by_the_first_region(), 1); }
