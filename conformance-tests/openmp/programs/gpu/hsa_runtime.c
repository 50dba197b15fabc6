// A program that calls the HSA runtime itself, beside its regions.
//! targets = "amdgpu"
#include "device.h"

#include <dlfcn.h>

enum { AGENT_INFO_DEVICE = 17, DEVICE_TYPE_GPU = 1, FOREIGN_RUNTIME_HSA = 7, VENDOR_AMD = 1 };

static void *runtime_function(const char *name) {
  void *runtime = dlopen("libhsa-runtime64.so.1", RTLD_NOW), *function = runtime ? dlsym(runtime, name) : NULL;
  if (!function)
    FAIL("%s", dlerror());
  return function;
}

// Their arguments, handles included, all travel in integer registers, so they need no prototypes.
#pragma clang diagnostic ignored "-Wdeprecated-non-prototype"
#define HSA(name, ...) CHECK_EQ(((int (*)())runtime_function(#name))(__VA_ARGS__), 0)

static uint64_t agent_of(int device) {
  omp_interop_t object = omp_interop_none;
  int code;
#pragma omp interop init(target : object) device(device)
  uint64_t agent = omp_get_interop_int(object, omp_ipr_device, &code);
  CHECK_EQ(code, omp_irc_success);
#pragma omp interop destroy(object) device(device)
  return agent;
}

CASE(an_interop_object_names_hsa_and_amd) {
  omp_interop_t object = omp_interop_none;
  int code;
#pragma omp interop init(target : object) device(SECOND)
  CHECK_EQ(omp_get_interop_int(object, omp_ipr_fr_id, &code), FOREIGN_RUNTIME_HSA);
  CHECK(strcmp(omp_get_interop_str(object, omp_ipr_fr_name, &code), "hsa") == 0);
  CHECK_EQ(omp_get_interop_int(object, omp_ipr_vendor, &code), VENDOR_AMD);
  CHECK(strcmp(omp_get_interop_str(object, omp_ipr_vendor_name, &code), "amd") == 0);
#pragma omp interop destroy(object) device(SECOND)
}

CASE(each_device_is_a_gpu_agent_of_its_own) {
  HSA(hsa_init);
  for (int device = 0; device < omp_get_num_devices(); device++) {
    int type = -1;
    HSA(hsa_agent_get_info, agent_of(device), AGENT_INFO_DEVICE, &type);
    CHECK_EQ(type, DEVICE_TYPE_GPU);
    for (int earlier = 0; earlier < device; earlier++)
      CHECK(agent_of(earlier) != agent_of(device));
  }
  HSA(hsa_shut_down);
}

CASE(there_is_no_handle_of_a_context_or_a_stream) {
  omp_interop_t object = omp_interop_none;
  int code;
#pragma omp interop init(targetsync : object)
  CHECK_EQ(omp_get_interop_ptr(object, omp_ipr_device_context, &code), NULL);
  CHECK_EQ(code, omp_irc_no_value);
  CHECK_EQ(omp_get_interop_ptr(object, omp_ipr_targetsync, &code), NULL);
  CHECK_EQ(code, omp_irc_no_value);
#pragma omp interop use(object)
#pragma omp interop destroy(object)
}

CASE(mappings_outlive_the_programs_hold_on_the_runtime) {
  int value = 5;
  HSA(hsa_init);
#pragma omp target enter data map(to : value)
  HSA(hsa_shut_down);
  CHECK_EQ(device_int(&value), 5);
}
