// Libraries that come and go while the program offloads.
//! libraries = [{ source = "total.c" }, { source = "eager.c" }]
#include "device.h"
#include "host_threads.h"
#include "library.h"

enum { TOTAL, EAGER };

static void check_own_region(void) {
  int value = 1;
#pragma omp target map(value)
  value++;
  CHECK_EQ(value, 2);
}

static void cycle(int index, int rounds) {
  for (int round = 0; round < rounds; round++) {
    Library library = open_library(index);
    CHECK_EQ(library.add(1), index == EAGER ? 101 : 1);
    close_library(library);
  }
}

static int memory_mappings(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  int lines = 0;
  for (int c; (c = getc(maps)) != EOF;)
    lines += c == '\n';
  fclose(maps);
  return lines;
}

static int lowest_free_descriptor(void) {
  int descriptor = dup(STDOUT_FILENO);
  close(descriptor);
  return descriptor;
}

CASE(reloading_starts_afresh_and_leaks_no_image) {
  check_own_region();
  cycle(TOTAL, 5);
  int mappings = memory_mappings(), descriptor = lowest_free_descriptor();
  cycle(TOTAL, 100);
  CHECK(memory_mappings() < mappings + 20);
  CHECK_EQ(lowest_free_descriptor(), descriptor);
  check_own_region();
}

CASE(an_unloaded_global_is_absent_from_every_device) {
  Library library = open_library(TOTAL);
  int *total = dlsym(library.handle, "total");
  for (int device = 0; device <= SECOND; device++) {
    omp_set_default_device(device);
    CHECK_EQ(library.add(5), 5);
    CHECK(is_present(total));
  }
  close_library(library);
  CHECK(!omp_target_is_present(total, 0) && !omp_target_is_present(total, SECOND));
}

CASE(unloading_leaves_other_libraries_and_mappings) {
  int value = 7;
  Library first = open_library(TOTAL), second = open_library(EAGER);
#pragma omp target enter data map(to : value)
  CHECK_EQ(first.add(1), 1);
  CHECK_EQ(second.add(2), 102);
  close_library(first);
  CHECK_EQ(second.add(2), 104);
  CHECK_EQ(device_int(&value), 7);
}

CASE(a_library_that_was_never_used_unloads) {
  close_library(open_library(TOTAL));
  check_own_region();
}

CASE(regions_in_a_librarys_constructor_and_destructor) { cycle(EAGER, 3); }

// libomp waits for the loader while it starts, so it would deadlock with any constructor that calls it.
static void start_libomp(void) { omp_get_max_threads(); }

static _Atomic int loaders_at_work = 2;

static void load_or_offload(int thread) {
  if (thread == TOTAL || thread == EAGER) {
    cycle(thread, 50);
    loaders_at_work--;
    return;
  }
  omp_set_default_device(NTH_DEVICE(thread % 2));
  while (loaders_at_work)
    check_own_region();
}

CASE(libraries_come_and_go_while_threads_offload) {
  start_libomp();
  run_on_threads(load_or_offload);
}

// Loading an image needs the loader's lock, which the thread in a library's constructor holds.
static void race_to_first_use(int thread) {
  omp_set_default_device(NTH_DEVICE(thread / 2));
  if (thread % 2)
    check_own_region();
  else
    CHECK(open_library(EAGER).add(1) > 0);
}

CASE(devices_start_while_a_constructor_offloads) {
  start_libomp();
  run_on_threads(race_to_first_use);
}

CASE(every_soname_is_the_same_runtime) {
  void *routine = dlsym(RTLD_DEFAULT, "__tgt_register_lib");
  const char *sonames[] = {"libomptarget.so.19.1", "libomptarget.so.22.1", "libomptarget.so.23.1"};
  for (int i = 0; i < 3; i++) {
    void *runtime = dlopen(sonames[i], RTLD_NOW);
    CHECK(runtime);
    CHECK_EQ(dlvsym(runtime, "__tgt_register_lib", "VERS1.0"), routine);
  }
}
