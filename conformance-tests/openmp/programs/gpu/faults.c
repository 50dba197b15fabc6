// Kernels that go wrong. The message must lead to the region.
// A driver double runs none of them, so it is told which to fault.
//! targets = "gpu"
//! needs.kernels = "unchecked"
#include "device.h"

static int *volatile nowhere = (int *)8;

//! env = { CUDA_DOUBLE_FAULT = "case_", HSA_DOUBLE_FAULT = "case_" }
//! status = 1
//! error = ["*case_a_store_to_nowhere*", "device 0"]
CASE(a_store_to_nowhere) {
  int *pointer = nowhere;
#pragma omp target is_device_ptr(pointer) // reported here
  *pointer = 1;
  SAY("the program went on");
}

//! env = { CUDA_DOUBLE_FAULT = "case_", HSA_DOUBLE_FAULT = "case_" }
//! status = 1
//! error = ["*case_a_fault_is_not_blamed_on_the_copy_back*", "device 0"]
CASE(a_fault_is_not_blamed_on_the_copy_back) {
  int *pointer = nowhere, results[1000];
#pragma omp target teams distribute parallel for is_device_ptr(pointer) map(from : results) // reported here
  for (int i = 0; i < 1000; i++)
    results[i] = pointer[i];
  SAY("the program went on");
}

//! env = { CUDA_DOUBLE_FAULT = "case_", HSA_DOUBLE_QUEUE_ERROR = "case_" }
//! status = 1
//! error = ["*case_a_trap_in_a_deferred_region*", "device 0"]
CASE(a_trap_in_a_deferred_region) {
  int *pointer = nowhere;
#pragma omp target nowait is_device_ptr(pointer) // reported here
  if (pointer)
    __builtin_trap();
#pragma omp taskwait
  SAY("the program went on");
}
