// Allocating, associating and asking about device memory.
#include "device.h"

// LLVM's extensions, which omp.h does not declare.
void *llvm_omp_target_alloc_device(size_t bytes, int device);
void *llvm_omp_target_alloc_host(size_t bytes, int device);
void *llvm_omp_target_alloc_shared(size_t bytes, int device);
void llvm_omp_target_free_device(void *block, int device);
void llvm_omp_target_free_host(void *block, int device);
void llvm_omp_target_free_shared(void *block, int device);
void *llvm_omp_target_lock_mem(void *host, size_t bytes, int device);
void llvm_omp_target_unlock_mem(void *host, int device);

static int values[8];

static void number_on_device(int *block, int count) {
#pragma omp target is_device_ptr(block)
  FILL(block, count, i + 1);
}

CASE(allocations_of_any_size_are_aligned_and_whole) {
  for (size_t bytes = 1; bytes < 100 << 20; bytes = bytes * 5 + 2) {
    char *block = omp_target_alloc(bytes, DEVICE), sent = 'x', received = 0;
    CHECK(block && (uintptr_t)block % _Alignof(max_align_t) == 0);
    upload(block + bytes - 1, &sent, 1, DEVICE);
    download(&received, block + bytes - 1, 1, DEVICE);
    CHECK_EQ(received, sent);
    omp_target_free(block, DEVICE);
  }
}

CASE(no_bytes_are_null_and_null_may_be_freed) {
  CHECK_EQ(omp_target_alloc(0, DEVICE), NULL);
  omp_target_free(NULL, DEVICE);
  omp_target_free(NULL, HOST);
}

CASE(the_host_answers_to_its_number_and_to_minus_one) {
  const int names[2] = {HOST, -1};
  for (int i = 0; i < 2; i++) {
    int host = names[i], *block = omp_target_alloc(sizeof values, host);
    CHECK_EQ(omp_target_memset(block, 1, sizeof values, host), block);
    CHECK_EQ(block[7], 0x01010101);
    CHECK(omp_target_is_present(block, host));
    CHECK(omp_target_is_accessible(block, sizeof values, host));
    CHECK_EQ(omp_get_mapped_ptr(block, host), block);
    omp_target_free(block, names[1 - i]);
  }
}

CASE(mapped_pointers_follow_the_present_table) {
  CHECK_EQ(omp_get_mapped_ptr(values, DEVICE), NULL);
#pragma omp target data map(values[2 : 4])
  {
    int *section = omp_get_mapped_ptr(&values[2], DEVICE);
    CHECK_EQ(omp_get_mapped_ptr(&values[5], DEVICE), section + 3);
    CHECK_EQ(omp_get_mapped_ptr(&values[6], DEVICE), NULL);
    CHECK_EQ(omp_get_mapped_ptr(&values[2], SECOND), SECOND ? NULL : section);
    CHECK_EQ(omp_get_mapped_ptr(NULL, DEVICE), NULL);
    number_on_device(section, 4);
  }
  CHECK_EACH(values, 8, i >= 2 && i < 6 ? i - 1 : 0);
  CHECK_EQ(omp_get_mapped_ptr(&values[2], DEVICE), NULL);
}

CASE(an_association_is_a_mapping_that_constructs_cannot_end) {
  int *block = omp_target_alloc(2 * sizeof values, DEVICE);
  number_on_device(block, 16);
  for (int repeat = 0; repeat < 2; repeat++)
    CHECK_EQ(omp_target_associate_ptr(values, block, sizeof values, 4 * sizeof(int), DEVICE), 0);
  CHECK_EQ(device_address(values), block + 4);

#pragma omp target map(values)
  values[0] *= 10;
#pragma omp target exit data map(delete : values)
  CHECK_EACH(values, 8, 0);
#pragma omp target update from(values)
  CHECK_EACH(values, 8, i ? i + 5 : 50);

  CHECK_EQ(omp_target_disassociate_ptr(values, DEVICE), 0);
  CHECK(!is_present(values));
  download(values, block, sizeof values, DEVICE);
  CHECK_EQ(values[4], 50);
  omp_target_free(block, DEVICE);
}

CASE(device_memory_from_the_extension) {
  int *block = llvm_omp_target_alloc_device(sizeof values, DEVICE);
  number_on_device(block, 8);
  download(values, block, sizeof values, DEVICE);
  CHECK_EACH(values, 8, i + 1);
  llvm_omp_target_free_device(block, DEVICE);
}

CASE(shared_memory_is_seen_from_both_sides) {
  int *block = llvm_omp_target_alloc_shared(sizeof values, DEVICE);
  CHECK(omp_target_is_accessible(block, sizeof values, DEVICE));
  FILL(block, 8, -1);
  number_on_device(block, 4);
  CHECK_EACH(block, 8, i < 4 ? i + 1 : -1);
  llvm_omp_target_free_shared(block, DEVICE);
}

//! needs.pageable-memory = true
CASE(a_cpu_device_can_access_any_host_memory) {
  int value = 1, *pointer = &value;
  CHECK(omp_target_is_accessible(pointer, sizeof value, DEVICE));
#pragma omp target firstprivate(pointer)
  ++*pointer;
  CHECK_EQ(value, 2);
}

CASE(pinned_host_memory_can_be_mapped) {
  int *block = llvm_omp_target_alloc_host(sizeof values, DEVICE);
  FILL(block, 8, i);
#pragma omp target map(block[0 : 8])
  FILL(block, 8, block[i] * 2);
  CHECK_EACH(block, 8, 2 * i);
  llvm_omp_target_free_host(block, DEVICE);
}

CASE(locked_memory_can_be_mapped_and_locked_again) {
  for (int round = 1; round <= 2; round++) {
    CHECK(llvm_omp_target_lock_mem(values, sizeof values, DEVICE));
#pragma omp target map(values)
    values[7]++;
    llvm_omp_target_unlock_mem(values, DEVICE);
    CHECK_EQ(values[7], round);
  }
}

CASE(libomps_shared_allocator_reaches_the_device) {
  int *block = omp_alloc(sizeof values, llvm_omp_target_shared_mem_alloc);
  CHECK(block);
  number_on_device(block, 8);
  CHECK_EACH(block, 8, i + 1);
  omp_free(block, llvm_omp_target_shared_mem_alloc);
}
