// Loads the shared libraries that the program's header lists.
#pragma once

#include "check.h"

#include <dlfcn.h>

typedef struct {
  void *handle;
  // Adds to the library's total on the default device, and returns the new total.
  int (*add)(int amount);
} Library;

static inline Library open_library(int index) {
  Library library = {dlopen(library_paths[index], RTLD_NOW)};
  if (!library.handle)
    FAIL("%s", dlerror());
  library.add = (int (*)(int))dlsym(library.handle, "add");
  CHECK(library.add);
  return library;
}

static inline void close_library(Library library) { CHECK_EQ(dlclose(library.handle), 0); }
