// Constructs that cannot go on.
#include "device.h"

static int storage[64], *samples = storage;

static void map_eight_from(int first) {
#pragma omp target enter data map(to : samples[first : 8]) device(SECOND)
}

//! status = 1
//! error = ["is not present", "samples[0:25]", "100", "device {second}"]
CASE(a_region_needs_present_data) {
#pragma omp target map(present, tofrom : samples[0 : 25]) device(SECOND) // reported here
  samples[0] = 1;
}

//! status = 1
//! error = ["is not present", "storage", "256", "device 0"]
//! needs.devices = 2
CASE(a_data_region_needs_data_present_on_its_own_device) {
#pragma omp target enter data map(to : storage) device(1)
#pragma omp target data map(present, to : storage) device(0) // reported here
  SAY("the region ran");
}

//! status = 1
//! error = ["is not present", "storage", "256", "device 0"]
CASE(exit_data_needs_present_data) {
#pragma omp target exit data map(present, from : storage) // reported here
}

//! status = 1
//! error = ["is not present", "storage", "256", "device 0"]
CASE(an_update_needs_present_data) {
#pragma omp target update to(present : storage) // reported here
}

//! status = 1
//! error = ["is not present", "storage", "256", "device 0"]
CASE(a_deferred_region_needs_present_data) {
#pragma omp target nowait map(present, to : storage) // reported here
  storage[0] = 1;
#pragma omp taskwait
}

//! status = 1
//! error = ["extends", "samples[0:25]", "100", "32", "device {second}"]
CASE(a_map_extends_a_mapping_at_its_end) {
  map_eight_from(0);
#pragma omp target map(samples[0 : 25]) device(SECOND) // reported here
  samples[0] = 1;
}

//! status = 1
//! error = ["extends", "samples[0:25]", "100", "32", "device {second}"]
CASE(a_map_extends_a_mapping_at_its_start) {
  map_eight_from(20);
#pragma omp target enter data map(to : samples[0 : 25]) device(SECOND) // reported here
}

//! status = 1
//! error = ["extends", "samples[0:25]", "100", "32", "device {second}"]
CASE(a_map_encloses_a_mapping) {
  map_eight_from(10);
#pragma omp target enter data map(to : samples[0 : 25]) device(SECOND) // reported here
}

//! status = 1
//! error = ["extends", "samples[0:25]", "100", "32", "device {second}"]
CASE(an_update_extends_a_mapping) {
  map_eight_from(0);
#pragma omp target update from(samples[0 : 25]) device(SECOND) // reported here
}

//! status = 1
//! error = ["extends", "32", "device {second}"]
//! skip.clang-19 = "it drops the stride of a one-dimensional section"
CASE(a_strided_update_extends_a_mapping) {
  map_eight_from(0);
#pragma omp target update from(storage[0 : 4 : 3]) device(SECOND) // reported here
}

//! status = 1
//! error = ["negative", "samples[0:count]", "-12", "device 0"]
CASE(a_map_of_negative_length) {
  volatile int count = -3;
#pragma omp target map(samples[0 : count]) // reported here
  samples[0] = 1;
}

//! status = 1
//! error = ["negative", "samples[0:count]", "-12", "device {second}"]
CASE(an_update_of_negative_length) {
  volatile int count = -3;
  map_eight_from(0);
#pragma omp target update to(samples[0 : count]) device(SECOND) // reported here
}

//! status = 1
//! error = ["out of memory", "samples[0:count]", "4503599627370496", "device 0"]
CASE(a_map_exhausts_the_memory) {
  volatile size_t count = 1UL << 50;
#pragma omp target enter data map(alloc : samples[0 : count]) // reported here
}

//! status = 1
//! error = ["there is no device", "device 99"]
CASE(a_region_on_a_device_that_does_not_exist) {
#pragma omp target device(99) // reported here
  storage[0] = 1;
}

//! status = 1
//! error = ["there is no device", "device -7"]
CASE(data_on_a_negative_device) {
  volatile int device = -7;
#pragma omp target enter data map(to : storage) device(device) // reported here
}

//! status = 1
//! error = ["is not present", "storage"]
//! stdout = ["buffered"]
CASE(what_the_program_printed_is_not_lost) {
  printf("buffered\n");
#pragma omp target update to(present : storage)
}
