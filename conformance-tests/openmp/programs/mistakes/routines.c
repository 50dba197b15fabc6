// Routines report a mistake and return failure. `omp_target_free` cannot, so it ends the program.
#include "device.h"

static char host[4096];

void *llvm_omp_target_alloc_device(size_t bytes, int device);
void *llvm_omp_target_alloc_host(size_t bytes, int device);
void *llvm_omp_target_alloc_shared(size_t bytes, int device);
void llvm_omp_target_free_device(void *block, int device);
void llvm_omp_target_free_host(void *block, int device);
void llvm_omp_target_free_shared(void *block, int device);

//! warning = ["llvm_omp_target_free_host", "device 0", "device memory", "omp_target_free"]
CASE(a_free_for_the_wrong_kind_of_memory) { llvm_omp_target_free_host(omp_target_alloc(100, 0), 0); }

// Of the 16 pairings, 6 are right. The other 10 are 8 once the two allocators of device memory count as one.
//! warning = ["device 0", "freed all the same"]
//! times = 8
CASE(each_wrong_pairing_is_reported_once) {
  void *(*allocators[])(size_t, int) = {omp_target_alloc, llvm_omp_target_alloc_device, llvm_omp_target_alloc_host,
                                        llvm_omp_target_alloc_shared};
  void (*frees[])(void *, int) = {omp_target_free, llvm_omp_target_free_device, llvm_omp_target_free_host,
                                  llvm_omp_target_free_shared};
  for (int i = 0; i < 32; i++)
    frees[i % 4](allocators[i / 4 % 4](100, 0), 0);
}

//! status = 1
//! error = ["already freed", "device 0"]
CASE(a_double_free) {
  void *block = omp_target_alloc(100, 0);
  omp_target_free(block, 0);
  omp_target_free(block, 0);
}

//! status = 1
//! error = ["another device", "device 0", "device 1"]
//! needs.devices = 2
CASE(a_free_on_the_wrong_device) { omp_target_free(omp_target_alloc(100, 0), 1); }

//! status = 1
//! error = ["another device", "device 0"]
CASE(a_free_of_device_memory_on_the_host) { omp_target_free(omp_target_alloc(100, 0), HOST); }

//! status = 1
//! error = ["another device", "device 0"]
//! skip-on.remote = "the host may use the same address"
CASE(a_free_of_a_mapping_on_the_host) {
#pragma omp target enter data map(to : host)
  omp_target_free(device_address(host), HOST);
}

//! warning = ["not allocated", "on the host"]
CASE(a_free_on_the_host_of_what_malloc_gave) { omp_target_free(malloc(100), HOST); }

//! status = 1
//! error = ["not allocated", "device 0"]
CASE(a_free_of_host_memory) { omp_target_free(malloc(100), 0); }

//! status = 1
//! error = ["not allocated", "device 0"]
CASE(a_free_inside_a_block) { omp_target_free((char *)omp_target_alloc(100, 0) + 16, 0); }

//! status = 1
//! error = ["not allocated", "device 0"]
CASE(a_free_of_a_wild_pointer) { omp_target_free((void *)0x1230, 0); }

//! status = 1
//! error = ["device 0"]
CASE(a_free_of_a_mapping) {
#pragma omp target enter data map(to : host)
  omp_target_free(device_address(host), 0);
}

//! status = 1
//! error = ["there is no device", "device 99"]
CASE(a_free_on_a_device_that_does_not_exist) { omp_target_free(omp_target_alloc(100, 0), 99); }

//! error = ["past the end", "100", "104"]
//! times = 4
CASE(copies_and_fills_longer_than_the_block) {
  char *block = omp_target_alloc(100, 0), *large = omp_target_alloc(200, SECOND);
  omp_target_memset(block, 1, 100, 0);
  CHECK(omp_target_memcpy(block, host, 104, 0, 0, 0, HOST) != 0);
  CHECK(omp_target_memcpy(host, block, 104, 0, 0, HOST, 0) != 0);
  CHECK(omp_target_memcpy(block, large, 104, 0, 0, 0, SECOND) != 0);
  CHECK_EQ(omp_target_memset(block, 2, 104, 0), NULL);

  CHECK_EACH(host, 104, 0);
  download(host, block, 100, 0);
  CHECK_EACH(host, 100, 1);
}

//! error = ["past the end", "100", "device 0"]
//! times = 3
CASE(copies_that_an_offset_pushes_out_of_the_block) {
  char *block = omp_target_alloc(100, 0);
  CHECK(omp_target_memcpy(block, host, 8, 93, 0, 0, HOST) != 0);
  CHECK(omp_target_memcpy(host, block + 93, 8, 0, 0, HOST, 0) != 0);
  CHECK(omp_target_memcpy(block, host, 8, 4096, 0, 0, HOST) != 0);
}

//! error = ["past the end", "device 0"]
CASE(an_offset_that_wraps_around) {
  CHECK(omp_target_memcpy(omp_target_alloc(100, 0), host, 8, SIZE_MAX - 3, 0, 0, HOST) != 0);
}

//! error = ["past the end"]
//! times = 3
CASE(rectangles_out_of_range) {
  char *block = omp_target_alloc(100, 0);
  size_t volume[2] = {2, 4}, origin[2] = {0, 0}, square[2] = {10, 10};
  size_t far_right[2] = {0, 7}, far_down[2] = {9, 0}, tall[2] = {20, 10};
  omp_target_memset(block, 1, 100, 0);
  CHECK(omp_target_memcpy_rect(block, host, 1, 2, volume, far_right, origin, square, square, 0, HOST) != 0);
  CHECK(omp_target_memcpy_rect(block, host, 1, 2, volume, origin, far_down, square, square, 0, HOST) != 0);
  CHECK(omp_target_memcpy_rect(block, host, 1, 2, volume, far_down, origin, tall, square, 0, HOST) != 0);

  download(host, block, 100, 0);
  CHECK_EACH(host, 100, 1);
}

//! error = []
//! times = 2
CASE(copies_through_null) {
  void *block = omp_target_alloc(100, 0);
  CHECK(omp_target_memcpy(NULL, host, 8, 0, 0, 0, HOST) != 0);
  CHECK(omp_target_memcpy(block, NULL, 8, 0, 0, 0, HOST) != 0);
}

//! error = ["out of memory", "device 0"]
//! times = 2
CASE(allocations_that_cannot_be_met) {
  CHECK_EQ(omp_target_alloc(1UL << 52, 0), NULL);
  CHECK_EQ(omp_target_alloc(SIZE_MAX, 0), NULL);
  CHECK(omp_target_alloc(100, 0));
}

static void call_routines_on(int device) {
  size_t one = 1, zero = 0;
  CHECK_EQ(omp_target_alloc(8, device), NULL);
  CHECK(!omp_target_is_present(host, device));
  CHECK(!omp_target_is_accessible(host, 8, device));
  CHECK_EQ(omp_get_mapped_ptr(host, device), NULL);
  CHECK(omp_target_memcpy(host, host + 8, 8, 0, 0, device, HOST) != 0);
  CHECK(omp_target_memcpy(host, host + 8, 8, 0, 0, HOST, device) != 0);
  CHECK(omp_target_memcpy_rect(host, host + 8, 1, 1, &one, &zero, &zero, &one, &one, device, HOST) != 0);
  CHECK_EQ(omp_target_memset(host, 1, 8, device), NULL);
  CHECK(omp_target_associate_ptr(host, host + 8, 8, 0, device) != 0);
  CHECK(omp_target_disassociate_ptr(host, device) != 0);
  CHECK_EQ(omp_get_uid_from_device(device), NULL);
}

//! error = ["there is no device"]
//! times = 11
CASE(the_number_after_the_hosts) { call_routines_on(HOST + 1); }

//! error = ["there is no device", "device -5"]
//! times = 11
CASE(a_negative_device_number) { call_routines_on(-5); }

//! error = ["device 0"]
//! times = 3
CASE(associations_that_conflict) {
  void *first = omp_target_alloc(100, 0), *second = omp_target_alloc(100, 0);
  CHECK(omp_target_disassociate_ptr(host, 0) != 0);
  CHECK_EQ(omp_target_associate_ptr(host, first, 100, 0, 0), 0);
  CHECK(omp_target_associate_ptr(host, second, 100, 0, 0) != 0);
  CHECK_EQ(device_address(host), first);

#pragma omp target enter data map(to : host[200 : 8])
  CHECK(omp_target_disassociate_ptr(&host[200], 0) != 0);
  CHECK(is_present(&host[200]));
}
