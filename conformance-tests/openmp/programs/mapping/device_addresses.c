// The clauses that hand device addresses to host code and to regions.
#include "device.h"

static int storage[8];

CASE(is_device_ptr_passes_an_allocation) {
  int *block = omp_target_alloc(sizeof storage, DEVICE);
#pragma omp target is_device_ptr(block)
  FILL(block, 8, i + 1);
  download(storage, block, sizeof storage, DEVICE);
  CHECK_EACH(storage, 8, i + 1);
  omp_target_free(block, DEVICE);
}

CASE(is_device_ptr_is_not_translated) {
  int *pointer = storage;
  uintptr_t seen;
#pragma omp target data map(to : storage)
#pragma omp target is_device_ptr(pointer) map(from : seen)
  seen = (uintptr_t)pointer;
  CHECK_EQ(seen, storage);
}

CASE(use_device_ptr_of_present_data) {
  int *pointer = storage + 3;
#pragma omp target data map(storage)
  {
    void *expected = device_address(pointer);
#pragma omp target data use_device_ptr(pointer)
    {
      CHECK_EQ(pointer, expected);
#pragma omp target is_device_ptr(pointer)
      pointer[1] = 1;
    }
    CHECK_EQ(pointer, storage + 3);
  }
  CHECK_EACH(storage, 8, i == 4);
}

CASE(use_device_ptr_beside_its_map) {
  int *pointer = storage;
#pragma omp target data map(to : pointer[2 : 4]) use_device_ptr(pointer)
  CHECK_EQ(pointer + 2, device_address(&storage[2]));
  CHECK(!is_present(&storage[2]));
}

CASE(use_device_ptr_of_absent_data_keeps_its_value) {
  int *pointer = storage;
#pragma omp target data use_device_ptr(pointer)
  CHECK_EQ(pointer, storage);
}

CASE(use_device_ptr_on_the_host_keeps_its_value) {
  int *pointer = storage;
#pragma omp target data map(pointer[0 : 8]) use_device_ptr(pointer) device(HOST)
  CHECK_EQ(pointer, storage);
}

CASE(use_device_addr_of_a_scalar_and_an_array) {
  int scalar = 0, array[4] = {0};
  void *host_scalar = &scalar, *host_array = array;
#pragma omp target data map(scalar, array) use_device_addr(scalar, array)
  {
    CHECK_EQ(&scalar, device_address(host_scalar));
    CHECK_EQ(array, device_address(host_array));
  }
}

CASE(use_device_addr_of_a_section) {
  int *pointer = storage;
#pragma omp target data map(storage)
#pragma omp target data use_device_addr(pointer[2 : 4])
  CHECK_EQ(&pointer[2], device_address(&storage[2]));
}

CASE(has_device_addr_uses_the_device_copy) {
  int scalar = 1, array[4] = {0, 1, 2, 3};
#pragma omp target data map(scalar, array) use_device_addr(scalar, array)
#pragma omp target has_device_addr(scalar, array)
  FILL(array, 4, array[i] + scalar++);
  CHECK_EQ(scalar, 5);
  CHECK_EACH(array, 4, 2 * i + 1);
}
