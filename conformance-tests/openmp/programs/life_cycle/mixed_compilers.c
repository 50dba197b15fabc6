// Libraries from three compilers in one process: one source, so their kernels and globals share names.
//! libraries = [
//!   { source = "total.c", compiler = "clang-19" },
//!   { source = "total.c", compiler = "clang-22" },
//!   { source = "total.c", compiler = "clang-23" },
//! ]
//! cpu-only = "only clang 19 has a GPU runtime here"
#include "device.h"
#include "library.h"

CASE(they_share_mappings_but_not_globals) {
  Library libraries[3] = {open_library(0), open_library(1), open_library(2)};
  int values[4] = {0, 1, 2, 3};
#pragma omp target data map(values)
  for (int round = 1; round <= 2; round++) {
    for (int i = 0; i < 3; i++) {
      void (*double_in_place)(int *, int) = dlsym(libraries[i].handle, "double_in_place");
      double_in_place(values, 4);
      CHECK_EQ(libraries[i].add(i + 1), round * (i + 1));
    }
    CHECK_EACH(values, 4, i);
  }
  CHECK_EACH(values, 4, 64 * i);

  close_library(libraries[1]);
  CHECK_EQ(libraries[0].add(0), 2);
  CHECK_EQ(libraries[2].add(0), 6);
}
