// The environment variables that choose where regions run.
#include "device.h"

static int device_of_a_region(void) {
  int device = -1;
#pragma omp target map(device)
  device = omp_get_device_num();
  return device;
}

static void check_only_the_host_is_left(void) {
  int value = 1;
  CHECK_EQ(omp_get_num_devices(), 0);
  CHECK_EQ(HOST, 0);
#pragma omp target enter data map(to : value)
#pragma omp target map(to : value)
  value += omp_is_initial_device();
#pragma omp target update from(value)
#pragma omp target exit data map(from : value)
  CHECK_EQ(value, 2);
}

//! env.OMP_TARGET_OFFLOAD = "default"
CASE(offload_default) { CHECK_EQ(device_of_a_region(), 0); }

//! env.OMP_TARGET_OFFLOAD = "MANDATORY"
CASE(offload_mandatory) { CHECK_EQ(device_of_a_region(), 0); }

//! env.OMP_TARGET_OFFLOAD = "mandatory"
//! stdout = ["fell back to the host"]
CASE(offload_mandatory_still_lets_a_construct_ask_for_the_host) {
  int on_host;
#pragma omp target device(HOST) map(from : on_host)
  on_host = omp_is_initial_device();
  CHECK(on_host);
}

//! env.OMP_TARGET_OFFLOAD = "disabled"
//! stdout = ["fell back to the host"]
CASE(offload_disabled) { check_only_the_host_is_left(); }

//! env.OMP_TARGET_OFFLOAD = "DiSaBlEd"
//! stdout = ["fell back to the host"]
CASE(offload_disabled_in_mixed_case) { check_only_the_host_is_left(); }

//! env = { OMP_TARGET_OFFLOAD = "disabled", OMP_DEFAULT_DEVICE = "2" }
//! stdout = ["fell back to the host"]
CASE(offload_disabled_overrides_a_leftover_default_device) {
  check_only_the_host_is_left();
  int *block = omp_target_alloc(sizeof *block, DEVICE), sent = 7;
  CHECK(block);
  upload(block, &sent, sizeof sent, DEVICE);
  CHECK_EQ(*block, 7);
  omp_target_free(block, DEVICE);
}

//! env = { OMP_TARGET_OFFLOAD = "sometimes", KMP_WARNINGS = "off" }
//! warning = ["OMP_TARGET_OFFLOAD"]
CASE(offload_junk_is_reported_once_and_ignored) {
  for (int round = 0; round < 2; round++)
    CHECK_EQ(device_of_a_region(), 0);
}

//! env.OMP_DEFAULT_DEVICE = "1"
//! needs.devices = 2
CASE(default_device) { CHECK_EQ(device_of_a_region(), 1); }

//! env.OMP_DEFAULT_DEVICE = "99"
//! status = 1
//! error = ["there is no device", "device 99"]
CASE(default_device_that_does_not_exist) { device_of_a_region(); }

//! cpu-only = "the variable counts CPU devices"
//! skip-on.remote = "the variable counts the devices of this process"
CASE(host_devices_are_four_by_default) { CHECK_EQ(omp_get_num_devices(), 4); }

//! env.OFFLOAD_HOST_DEVICES = " 7 "
//! cpu-only = "the variable counts CPU devices"
//! skip-on.remote = "the variable counts the devices of this process"
CASE(host_devices_as_many_as_asked) {
  CHECK_EQ(omp_get_num_devices(), 7);
  omp_set_default_device(6);
  CHECK_EQ(device_of_a_region(), 6);
}

//! env.OFFLOAD_HOST_DEVICES = "0"
//! stdout = ["fell back to the host"]
//! cpu-only = "the variable counts CPU devices"
//! skip-on.remote = "the variable counts the devices of this process"
CASE(host_devices_none) { check_only_the_host_is_left(); }

//! env = { OFFLOAD_HOST_DEVICES = "0", OMP_TARGET_OFFLOAD = "Mandatory" }
//! status = 1
//! error = ["OMP_TARGET_OFFLOAD"]
//! cpu-only = "the variable counts CPU devices"
//! skip-on.remote = "the variable counts the devices of this process"
CASE(host_devices_none_under_mandatory) { device_of_a_region(); }

static void map_overlapping_pages(void) {
  static int values[2048], *low = values, *high = values + 1000;
  for (int round = 1; round <= 2; round++) {
#pragma omp target map(low[0 : 1000], high[0 : 1000])
    low[999]++, high[0]++;
    CHECK(values[999] == round && values[1000] == round);
  }
}

//! env.LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS = "on"
CASE(locked_buffers_may_share_a_page) { map_overlapping_pages(); }

//! env.LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS = "mandatory"
CASE(locked_buffers_mandatory) { map_overlapping_pages(); }
