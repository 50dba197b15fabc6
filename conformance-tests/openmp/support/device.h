// Looks at the default device's copy of host data, without mapping anything.
#pragma once

#include "check.h"

#include <omp.h>

#define HOST omp_get_initial_device()
#define DEVICE omp_get_default_device()
// Device `n`, counting round if the machine has fewer.
#define NTH_DEVICE(n) ((n) % omp_get_num_devices())
#define SECOND NTH_DEVICE(1)

static inline bool is_present(const void *host) { return omp_target_is_present(host, DEVICE); }

static inline void *device_address(const void *host) {
  void *address = omp_get_mapped_ptr(host, DEVICE);
  CHECK(address);
  return address;
}

static inline void download(void *host, const void *address, size_t bytes, int device) {
  CHECK_EQ(omp_target_memcpy(host, address, bytes, 0, 0, HOST, device), 0);
}

static inline void upload(void *address, const void *host, size_t bytes, int device) {
  CHECK_EQ(omp_target_memcpy(address, host, bytes, 0, 0, device, HOST), 0);
}

static inline int device_int(const int *host) {
  int value;
  download(&value, device_address(host), sizeof value, DEVICE);
  return value;
}

static inline void set_device_int(const int *host, int value) {
  upload(device_address(host), &value, sizeof value, DEVICE);
}

// The value that the pointer at `host` has on the device.
static inline void *device_pointer(const void *host) {
  void *value;
  download(&value, device_address(host), sizeof value, DEVICE);
  return value;
}
