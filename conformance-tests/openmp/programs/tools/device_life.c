// Device initialize, load, unload and finalize. `tool.h` checks their order; the cases give it occasions.
//! libraries = [{ source = "total.c" }, { source = "eager.c" }]
#include "device.h"
#include "host_threads.h"
#include "library.h"
#include "tool.h"

enum { TOTAL, EAGER };

static _Atomic int regions;

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device, ompt_data_t *task,
                      ompt_id_t target, const void *code) {
  CHECK(is_initialized(device) && loaded_modules(device) > 0);
  regions += endpoint == ompt_scope_end;
}

static void say_paired(void) { SAY("paired"); }

static void subscribe(void) {
  ON(target, on_target);
  at_tool_end = say_paired;
}

static void run_on(int device) {
  int answer = -1;
#pragma omp target map(from : answer) device(device)
  answer = omp_get_device_num();
  CHECK_EQ(answer, device);
}

//! stdout = ["paired"]
//! needs.devices = 4
CASE(only_devices_that_are_used_start) {
  CHECK_EQ(omp_get_num_devices(), MOST_DEVICES);
  run_on(3);
  run_on(3);
  omp_target_free(omp_target_alloc(8, 1), 1);
  for (int device = 0; device < MOST_DEVICES; device++)
    CHECK_EQ(told[device].initializations, device % 2);
  CHECK_EQ(told[3].loads, 1);
}

//! stdout = ["paired"]
CASE(a_library_loads_and_unloads_its_own_module) {
  for (int round = 0; round < 6; round++) {
    Library library = open_library(round % 2);
    library.add(1);
    CHECK_EQ(loaded_modules(0), 2);
    close_library(library);
    CHECK_EQ(loaded_modules(0), 1);
  }
  CHECK_EQ(told[0].initializations, 1);
}

//! stdout = ["paired"]
CASE(a_library_stays_open_until_exit) {
  CHECK_EQ(open_library(EAGER).add(1), 101);
  CHECK_EQ(loaded_modules(0), 2);
}

static bool offloads_in_destructor;

__attribute__((destructor)) static void offload_in_destructor(void) {
  if (offloads_in_destructor) {
    run_on(0);
    run_on(SECOND);
    CHECK_EQ(regions, 3);
    SAY("offloaded in a destructor");
  }
}

//! stdout = ["offloaded in a destructor", "paired"]
//! cpu-only = "a GPU's driver may have shut down by then"
CASE(a_destructor_function_uses_an_old_device_and_a_new_one) {
  run_on(0);
  offloads_in_destructor = true;
}

//! stdout = ["paired"]
//! needs.devices = 2
CASE(a_hard_pause_finalizes_and_a_soft_one_does_not) {
  run_on(0);
  run_on(1);
  CHECK_EQ(omp_pause_resource(omp_pause_soft, 0), 0);
  CHECK_EQ(omp_pause_resource(omp_pause_hard, 1), 0);
  CHECK(is_initialized(0) && !is_initialized(1));
  run_on(1);
  CHECK(told[1].initializations == 2 && told[1].loads == 2);
}

static void run_everywhere(int thread) {
  for (int step = 0; step < MOST_DEVICES; step++)
    run_on(NTH_DEVICE(thread + step));
}

//! stdout = ["paired"]
CASE(threads_race_to_start_each_device) {
  run_on_threads(run_everywhere);
  for (int device = 0; device < omp_get_num_devices(); device++)
    CHECK(told[device].initializations == 1 && told[device].loads == 1);
  CHECK_EQ(regions, THREADS * MOST_DEVICES);
}

static void reopen_or_offload(int thread) {
  for (int round = 0; round < 50; round++) {
    if (thread == 0) {
      Library library = open_library(TOTAL);
      CHECK_EQ(library.add(1), 1);
      close_library(library);
    } else {
      run_everywhere(thread);
    }
  }
}

//! stdout = ["paired"]
CASE(a_library_comes_and_goes_while_threads_offload) {
  run_on_threads(reopen_or_offload);
  for (int device = 0; device < omp_get_num_devices(); device++)
    CHECK_EQ(loaded_modules(device), 1);
}
