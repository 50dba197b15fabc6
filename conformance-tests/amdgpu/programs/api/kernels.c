// Images, launches and limits.
#include "api/client.h"

static ol_result_t launch_sized(ol_symbol_handle_t kernel, ol_dimensions_t groups, ol_dimensions_t group) {
  ol_kernel_launch_size_args_t size = {3, groups, group, 0};
  return olLaunchKernel(queues[0], gpus[0], kernel, &size, NULL, 0, NULL, NULL);
}

CASE(invalid) {
  file_t image = read_file(0);
  FAILS(INVALID_BINARY, olCreateProgram(context, gpus[0], image.bytes, image.size, &(ol_program_handle_t){0}));
}

CASE(tiled) {
  OK(launch(0, load_kernel(0, "tiled"), 0));
  OK(olSyncQueue(queues[0]));
}

// The second launch gets the first one's block of arguments, which must keep nothing.
CASE(arguments) {
  void *memory = allocate(1, OL_ALLOC_TYPE_DEVICE, 8);
  void *arguments[] = {&(char){1}, &(double){2}, &(short){0x0403}, &memory, &(char){5}};
  size_t sizes[] = {1, 8, 2, 8, 1};
  ol_symbol_handle_t kernel = load_kernel(1, "mixed");
  ol_kernel_launch_size_args_t launches[] = {{3, {2, 3, 4}, {5, 6, 7}, 8}, {1, {70000, 1, 1}, {64, 1, 1}, 0}};
  for (int index = 0; index < 2; index++) {
    OK(olLaunchKernel(queues[1], gpus[1], kernel, &launches[index], NULL, 5, arguments, sizes));
    OK(olSyncQueue(queues[1]));
  }
  FAILS(INVALID_ARGUMENT, olLaunchKernel(queues[1], gpus[1], kernel, launches, NULL, 4, arguments, sizes));
}

// The kernel declares 2 KiB of its own.
CASE(group_segment) {
  ol_symbol_handle_t kernel = load_kernel(0, "tiled");
  OK(launch(0, kernel, 0));
  OK(launch(0, kernel, 62 << 10));
  FAILS(INVALID_ARGUMENT, launch(0, kernel, (62 << 10) + 1));
  OK(olSyncQueue(queues[0]));
}

static void launch_stacks(int gpu) {
  OK(launch(gpu, load_kernel(gpu, "fixed_stack"), 0));
  OK(launch(gpu, load_kernel(gpu, "recursive"), 0));
  OK(olSyncQueue(queues[gpu]));
}

CASE(stacks) {
  size_t usual;
  OK(olGetDeviceLimit(gpus[0], OL_DEVICE_LIMIT_STACK_SIZE, &usual));
  CHECK(usual == 16 << 10);
  OK(olSetDeviceLimit(gpus[1], OL_DEVICE_LIMIT_STACK_SIZE, 131056));
  FAILS(INVALID_VALUE, olSetDeviceLimit(gpus[1], OL_DEVICE_LIMIT_STACK_SIZE, 131057));
  launch_stacks(0);
  launch_stacks(1);
  OK(olSetDeviceLimit(gpus[1], OL_DEVICE_LIMIT_STACK_SIZE, 0));
  launch_stacks(1);
}

CASE(work_groups) {
  ol_symbol_handle_t narrow = load_kernel(0, "narrow"), tiled = load_kernel(0, "tiled");
  ol_dimensions_t one = {1, 1, 1};
  OK(launch_sized(narrow, one, (ol_dimensions_t){32, 2, 2}));
  FAILS(INVALID_ARGUMENT, launch_sized(narrow, one, (ol_dimensions_t){43, 3, 1}));
  OK(launch_sized(tiled, one, (ol_dimensions_t){1, 1, 1024}));
  FAILS(INVALID_ARGUMENT, launch_sized(tiled, one, (ol_dimensions_t){1025, 1, 1}));
  // A packet counts work-items in 32 bits.
  OK(launch_sized(tiled, (ol_dimensions_t){(1 << 22) - 1, 1, 1}, (ol_dimensions_t){1024, 1, 1}));
  FAILS(INVALID_ARGUMENT, launch_sized(tiled, (ol_dimensions_t){1 << 22, 1, 1}, (ol_dimensions_t){1024, 1, 1}));
  OK(olSyncQueue(queues[0]));
}

CASE(initial_values) {
  file_t image = read_file(0);
  ol_module_t module = {image.bytes, image.size};
  ol_initial_value_t values[] = {{"seven", &(int){8}, 4, false}, {"unset", &(int){9}, 4, false}};
  ol_program_handle_t program;
  OK(olBuildProgram(context, gpus[0], 1, &module, 2, values, &program));
  OK(launch(0, find(program, "tiled", OL_SYMBOL_KIND_KERNEL), 0));
  OK(olSyncQueue(queues[0]));
}
