// A tool in a program that knows nothing else of OpenMP, so at times no library is registered.
//! without-openmp = true
//! flags = ["-rdynamic"]
//! libraries = [{ source = "total.c" }, { source = "eager.c" }]
#include "library.h"
#include "tool.h"

enum { TOTAL, EAGER };

static void subscribe(void) {}

CASE(the_last_library_leaves_and_another_comes) {
  for (int round = 0; round < 4; round++) {
    Library library = open_library(round % 2);
    library.add(1);
    CHECK(is_initialized(0) && loaded_modules(0) == 1);
    close_library(library);
    CHECK_EQ(loaded_modules(0), 0);
  }
}

static void say_paired(void) { SAY("paired"); }

//! stdout = ["paired"]
CASE(libraries_stay_open_until_exit) {
  at_tool_end = say_paired;
  open_library(TOTAL).add(1);
  open_library(EAGER).add(1);
  CHECK_EQ(loaded_modules(0), 2);
}
