// OpenACC from GCC and OpenMP from clang, on one present table. OPENMP_LIBRARY is opened late, unless it is preloaded.
#define _GNU_SOURCE
#include <dlfcn.h>

#include "check.h"

static void (*enter)(int *, int), (*twice)(int *, int), (*leave)(int *, int), *(*address)(int *, int);

static void open_library(void) {
  void *library = dlopen(getenv("OPENMP_LIBRARY"), RTLD_NOW);
  CHECK(library);
  enter = dlsym(library, "library_enter"), twice = dlsym(library, "library_double");
  leave = dlsym(library, "library_exit"), address = dlsym(library, "library_address");
}

static void openmp_uses_what_openacc_mapped(void) {
  int a[4] = {1, 2, 3, 4};
#pragma acc data copy(a)
  {
    // liboffload-acc itself shows the program none of libomptarget's names.
    CHECK(getenv("IS_PRELOADED") || !dlsym(RTLD_DEFAULT, "__tgt_register_lib"));
    open_library();
    CHECK(address(a, 0) == acc_deviceptr(a) && !address(a, 1));
    twice(a, 0);
    leave(a, 0);
    CHECK(a[3] == 4);
  }
  CHECK(a[3] == 8);
}

static void openacc_uses_what_openmp_mapped(void) {
  int a[4] = {1, 2, 3, 4};
  open_library();
  enter(a, 2);
  CHECK(!acc_is_present(a, sizeof a));
  acc_set_device_num(2, acc_device_not_host);
  acc_copyin(a, sizeof a);
#pragma acc parallel present(a)
  a[3] += 10;
  leave(a, 2);
  CHECK(a[3] == 4);
  acc_copyout(a, sizeof a);
  CHECK(a[3] == 14 && !address(a, 2));
}

int main(int argc, char **argv) {
  START(argc, argv);
  RUN(openmp_uses_what_openacc_mapped), RUN(openacc_uses_what_openmp_mapped);
  return FINISH();
}
