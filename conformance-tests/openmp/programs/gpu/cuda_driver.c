// A program that calls the CUDA driver itself, beside its regions.
//! targets = "cuda"
#include "device.h"

#include <dlfcn.h>

enum { COUNT = 1 << 20, LIMIT_STACK_SIZE = 0, LIMIT_HEAP_SIZE = 2 };

static void *driver_function(const char *name) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW), *function = driver ? dlsym(driver, name) : NULL;
  if (!function)
    FAIL("%s", dlerror());
  return function;
}

// Their arguments all travel in integer registers, so they need no prototypes.
#pragma clang diagnostic ignored "-Wdeprecated-non-prototype"
#define DRIVER(name, ...) CHECK_EQ(((int (*)())driver_function(#name))(__VA_ARGS__), 0)

static void *pointer_of(omp_interop_t object, omp_interop_property_t property) {
  int code;
  void *pointer = omp_get_interop_ptr(object, property, &code);
  CHECK(code == omp_irc_success && pointer);
  return pointer;
}

static void *enter_primary_context(int ordinal) {
  int device;
  void *context;
  DRIVER(cuInit, 0);
  DRIVER(cuDeviceGet, &device, ordinal);
  DRIVER(cuDevicePrimaryCtxRetain, &context, device);
  DRIVER(cuCtxPushCurrent_v2, context);
  return context;
}

static void leave_primary_context(int ordinal) {
  int device;
  void *context;
  DRIVER(cuCtxPopCurrent_v2, &context);
  DRIVER(cuDeviceGet, &device, ordinal);
  DRIVER(cuDevicePrimaryCtxRelease_v2, device);
}

CASE(an_interop_object_holds_the_drivers_device_and_primary_context) {
  omp_interop_t object = omp_interop_none;
  int code, device;
#pragma omp interop init(target : object) device(SECOND)
  CHECK_EQ(omp_get_interop_int(object, omp_ipr_fr_id, &code), omp_ifr_cuda_driver);
  CHECK(strcmp(omp_get_interop_str(object, omp_ipr_fr_name, &code), "cuda_driver") == 0);
  CHECK(strcmp(omp_get_interop_str(object, omp_ipr_vendor_name, &code), "nvidia") == 0);

  DRIVER(cuDeviceGet, &device, SECOND);
  CHECK_EQ(omp_get_interop_int(object, omp_ipr_device, &code), device);
  CHECK_EQ(code, omp_irc_success);
  CHECK_EQ(pointer_of(object, omp_ipr_device_context), enter_primary_context(SECOND));
  leave_primary_context(SECOND);
#pragma omp interop destroy(object) device(SECOND)
}

static int values[COUNT];

static void fill_on_stream(omp_interop_t object, int value) {
  void *context = pointer_of(object, omp_ipr_device_context), *stream = pointer_of(object, omp_ipr_targetsync);
  void *address = device_address(values);
  DRIVER(cuCtxPushCurrent_v2, context);
  DRIVER(cuMemsetD32Async, address, value, (size_t)COUNT, stream);
  DRIVER(cuCtxPopCurrent_v2, &context);
}

CASE(use_and_destroy_wait_for_the_stream) {
  omp_interop_t object = omp_interop_none;
#pragma omp target data map(from : values)
  {
#pragma omp interop init(targetsync : object)
    fill_on_stream(object, 7);
#pragma omp interop use(object)
    CHECK_EQ(device_int(&values[COUNT - 1]), 7);
    fill_on_stream(object, 8);
#pragma omp interop destroy(object)
  }
  CHECK_EACH(values, COUNT, 8);
}

CASE(a_region_uses_memory_that_the_program_got_from_the_driver) {
  int *block, last;
  enter_primary_context(0);
  DRIVER(cuMemAlloc_v2, &block, sizeof values);
#pragma omp target teams distribute parallel for is_device_ptr(block)
  FILL(block, COUNT, i);
#pragma omp target is_device_ptr(block) map(from : last)
  last = block[COUNT - 1];
  CHECK_EQ(last, COUNT - 1);
  DRIVER(cuMemFree_v2, block);
  leave_primary_context(0);
}

static void run_a_region(int device) {
#pragma omp target device(device) map(values[0 : 1])
  values[0]++;
}

//! needs = { devices = 2, kernels = "unchecked" }
CASE(a_region_leaves_the_programs_context_current) {
  void *own = enter_primary_context(0), *current;
  run_a_region(1);
  DRIVER(cuCtxGetCurrent, &current);
  CHECK_EQ(current, own);
  leave_primary_context(0);
}

CASE(mappings_outlive_the_programs_hold_on_the_context) {
  enter_primary_context(0);
  values[0] = 5;
#pragma omp target enter data map(to : values[0 : 1])
  leave_primary_context(0);
  CHECK_EQ(device_int(values), 5);
}

//! env = { LIBOMPTARGET_STACK_SIZE = "4096", LIBOMPTARGET_HEAP_SIZE = "33554432" }
//! needs.kernels = "unchecked"
CASE(the_variables_set_the_contexts_limits) {
  size_t stack, heap;
  run_a_region(0);
  enter_primary_context(0);
  DRIVER(cuCtxGetLimit, &stack, LIMIT_STACK_SIZE);
  DRIVER(cuCtxGetLimit, &heap, LIMIT_HEAP_SIZE);
  CHECK_EQ(stack, 4096);
  CHECK_EQ(heap, 33554432);
  leave_primary_context(0);
}
