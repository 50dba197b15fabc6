// Finds the runtime, and introduces profiling tools to it.
//
// libomptarget is opened rather than linked, so that its omp_* names stay out of a GCC program's sight.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime.h"

typedef void function(void);
typedef void subscribe(int event, function *callback, int how);
typedef void register_library(subscribe *, subscribe *, function *(*lookup)(const char *));

void acc_prof_register(int event, function *callback, int how) { runtime()->subscribe(true, event, callback, how); }
void acc_prof_unregister(int event, function *callback, int how) { runtime()->subscribe(false, event, callback, how); }

function *acc_prof_lookup(const char *name) {
  if (!name) return NULL;
  if (!strcmp(name, "acc_prof_register")) return (function *)acc_prof_register;
  if (!strcmp(name, "acc_prof_unregister")) return (function *)acc_prof_unregister;
  return !strcmp(name, "acc_prof_lookup") ? (function *)acc_prof_lookup : NULL;
}

// A tool that is linked or preloaded ahead of this library has its own.
__attribute__((weak)) void acc_register_library(subscribe *add, subscribe *remove, function *(*lookup)(const char *)) {}

static void start_tools(void) {
  acc_register_library(acc_prof_register, acc_prof_unregister, acc_prof_lookup);
  const char *setting = getenv("ACC_PROFLIB");
  char *paths = setting ? strdup(setting) : NULL;
  for (char *rest = paths, *path; (path = strsep(&rest, ";"));) {
    if (!*path) continue;
    void *tool = dlopen(path, RTLD_LAZY);
    register_library *start = tool ? (register_library *)dlsym(tool, "acc_register_library") : NULL;
    if (start)
      start(acc_prof_register, acc_prof_unregister, acc_prof_lookup);
    else
      fprintf(stderr, "liboffload-acc: warning: ignoring a library of ACC_PROFLIB: %s\n", dlerror());
  }
  free(paths);
}

static const struct runtime *_Atomic connected;

// Threads that race here repeat each other's work rather than wait, since one of them may be inside dlopen.
__attribute__((constructor)) static void connect_runtime(void) {
  if (connected) return;
  // One that the program has already comes first, as its table is the one that OpenMP uses.
  void *entry = dlsym(RTLD_DEFAULT, ENTRY_POINT);
  void *library = entry ? NULL : dlopen("$ORIGIN/" RUNTIME_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  if (library) entry = dlsym(library, ENTRY_POINT);
  if (!entry) {
    fprintf(stderr, "liboffload-acc: error: cannot load the runtime that was installed beside it: %s\n", dlerror());
    exit(1);
  }
  dlerror();
  connected = ((const struct runtime *(*)(void))entry)();
}

const struct runtime *runtime(void) {
  static atomic_bool has_tools;
  connect_runtime();
  if (!has_tools && !atomic_exchange(&has_tools, true)) start_tools();
  return connected;
}
