// What code on the GPU gets from its environment: numbers, the call table, output, a heap and a stack.
//! targets = "gpu"
#include "device.h"

CASE(a_kernel_knows_its_device_and_how_many_there_are) {
  for (int device = 0; device < omp_get_num_devices(); device++) {
    int number = -1, count = -1;
#pragma omp target device(device) map(number, count)
    number = omp_get_device_num(), count = omp_get_num_devices();
    CHECK_EQ(number, device);
    CHECK_EQ(count, omp_get_num_devices());
  }
}

typedef int Function(int);

int offset = 100;
#pragma omp declare target enter(offset)

int add_offset(int number) { return number + offset; }
int twice(int number) { return number * 2; }
int negated(int number) { return -number; }
#pragma omp declare target enter(twice, add_offset, negated) indirect

// clang 19 builds the table's entries, and leaves the look-up to the program.
#pragma omp begin declare target
#if defined(__NVPTX__) || defined(__AMDGCN__)
void *__llvm_omp_indirect_call_lookup(void *host);
#else
static void *__llvm_omp_indirect_call_lookup(void *host) { return host; }
#endif
#pragma omp end declare target

CASE(host_function_pointers_are_found_in_the_table) {
  Function *functions[3] = {negated, add_offset, twice};
  offset = 0;
  for (int device = 0; device <= SECOND; device++) {
    int results[3] = {0};
#pragma omp target device(device) map(to : functions) map(results)
    for (int i = 0; i < 3; i++) {
      Function *found = __llvm_omp_indirect_call_lookup(functions[i]);
      if (found != functions[i])
        results[i] = found(7);
    }
    CHECK_EQ(results[0], -7);
    CHECK_EQ(results[1], 107);
    CHECK_EQ(results[2], 14);
  }
}

// Beyond the last entry: the search of LLVM 19 may not end for a pointer between two.
CASE(another_pointer_is_not_found) {
  uintptr_t found, asked = (uintptr_t)&found;
#pragma omp target map(from : found)
  found = (uintptr_t)__llvm_omp_indirect_call_lookup((void *)asked);
  CHECK_EQ(found, asked);
}

#ifndef ON_AMDGPU
//! skip-on.amdgpu = "its printf needs a C library for the GPU, which is not packaged"
//! stdout = ["before", "device 42 2.5 text", "after"]
CASE(printf_comes_out_by_the_end_of_its_region) {
  int number = 42;
  puts("before");
  fflush(stdout);
#pragma omp target
  printf("device %d %.1f %s\n", number, 2.5, "text");
  puts("after");
}
#endif

static bool can_allocate(size_t bytes) {
  uintptr_t address;
  int last = 0;
#pragma omp target map(from : address) map(last)
  {
    volatile char *block = malloc(bytes);
    address = (uintptr_t)block;
    if (block)
      block[bytes - 1] = 5, last = block[bytes - 1];
    free((void *)block);
  }
  CHECK_EQ(last, address ? 5 : 0);
  return address;
}

CASE(there_is_a_heap_by_default) { CHECK(can_allocate(1000) && can_allocate(1 << 20)); }

//! skip-on.amdgpu = "its malloc traps when the heap is full"
CASE(the_default_heap_is_small) { CHECK(can_allocate(1000) && !can_allocate(64 << 20)); }

//! env.LIBOMPTARGET_HEAP_SIZE = "268435456"
CASE(the_variable_enlarges_the_heap) { CHECK(can_allocate(64 << 20)); }

#pragma omp begin declare target
// Recursion hides the depth from the linker, which would otherwise size the stack itself.
__attribute__((noinline)) static int descend(int depth) {
  volatile int frame[32];
  FILL(frame, 32, depth);
  return (depth ? descend(depth - 1) : 0) + frame[depth % 32];
}
#pragma omp end declare target

// Over 4 KiB of frames, where NVIDIA's default is 1 KiB.
//! env.LIBOMPTARGET_STACK_SIZE = "12288"
CASE(the_variable_enlarges_the_stack) {
  volatile int unknown = 32;
  int depth = unknown, sum;
#pragma omp target map(from : sum)
  sum = descend(depth);
  CHECK_EQ(sum, 32 * 33 / 2);
}
