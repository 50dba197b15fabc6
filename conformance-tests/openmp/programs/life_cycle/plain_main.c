// A program that knows nothing of OpenMP, as an interpreter is: the runtime arrives with a library.
//! without-openmp = true
//! libraries = [{ source = "total.c" }, { source = "eager.c" }]
#include "host_threads.h"
#include "library.h"

enum { TOTAL, EAGER };

static Library library;

CASE(the_last_library_leaves_and_another_comes) {
  for (int round = 0; round < 20; round++) {
    library = open_library(round % 2);
    CHECK_EQ(library.add(1), round % 2 == EAGER ? 101 : 1);
    close_library(library);
  }
}

CASE(a_library_stays_open_until_exit) { CHECK_EQ(open_library(EAGER).add(1), 101); }

static void open_and_add(int thread) { open_library(TOTAL).add(1); }

CASE(threads_that_brought_the_runtime_may_end) {
  run_on_threads(open_and_add);
  CHECK_EQ(open_library(TOTAL).add(0), THREADS);
}

static void add_at_exit(void) {
  CHECK_EQ(library.add(1), 2);
  close_library(library);
  SAY("offloaded at exit");
}

// The handler is older than the library, so it runs after the library has unregistered its image.
//! stdout = ["offloaded at exit"]
//! cpu-only = "a GPU's driver may have shut down by then"
CASE(an_early_exit_handler_uses_a_library) {
  atexit(add_at_exit);
  library = open_library(TOTAL);
  CHECK_EQ(library.add(1), 1);
}
