// The constructors and destructors of device objects, which a GPU runs as kernels of their own.
//! targets = "gpu"
//! libraries = [{ source = "farewell.cpp" }]
#include "device.h"
#include "library.h"

extern "C" void *llvm_omp_target_alloc_host(size_t bytes, int device);

CASE(constructors_run_by_priority_at_each_load) {
  for (int round = 0; round < 3; round++) {
    Library library = open_library(0);
    CHECK_EQ(library.add(1000), 1123);
    close_library(library);
  }
}

CASE(destructors_run_backwards_at_dlclose) {
  Library library = open_library(0);
  int *trace = (int *)llvm_omp_target_alloc_host(sizeof *trace, DEVICE);
  *trace = 0;
  ((void (*)(int *))dlsym(library.handle, "trace_destructors_in"))(trace);
  CHECK_EQ(*trace, 0);
  close_library(library);
  CHECK_EQ(*trace, 321);
}

#pragma omp begin declare target
struct Speaker {
  Speaker() : device(omp_get_device_num()), devices(omp_get_num_devices()) {}
  ~Speaker() {
#ifndef ON_AMDGPU
    if (speaks)
      printf("destroyed on device %d\n", device);
#endif
  }
  int device, devices;
  bool speaks = false;
} speaker;
#pragma omp end declare target

CASE(constructors_find_the_device_environment_filled_in) {
  int device, devices;
#pragma omp target device(SECOND) map(from : device, devices)
  device = speaker.device, devices = speaker.devices;
  CHECK_EQ(device, SECOND);
  CHECK_EQ(devices, omp_get_num_devices());
}

//! skip-on.amdgpu = "its printf needs a C library for the GPU, which is not packaged"
//! stdout = ["destroyed on device 0"]
CASE(destructors_run_at_exit) {
#pragma omp target
  speaker.speaks = true;
}
