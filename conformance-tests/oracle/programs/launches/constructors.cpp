// The kernels that construct and destroy device objects, in a program and in a library.
//! flags = ["-g0"]
//! libraries = [{ source = "farewell.cpp" }]
#include "device.h"
#include "library.h"

#pragma omp begin declare target
volatile long living;

struct Object {
  Object() { living = living + 1; }
  ~Object() { living = living - 1; }
} object;

__attribute__((constructor(300))) void early() { living = 0; }
#pragma omp end declare target

static void run_on(int device) {
#pragma omp target device(device)
  living = 2 * living;
}

CASE(once_for_each_device_that_is_used) {
  for (int round = 0; round < 4; round++)
    run_on(round % 2);
}

// It stays open, because LLVM 19 crashes when a library is closed and opened again.
CASE(by_priority_in_a_library) {
  Library library = open_library(0);
  run_on(0);
  ((void (*)(int *))dlsym(library.handle, "trace_destructors_in"))(nullptr);
}
