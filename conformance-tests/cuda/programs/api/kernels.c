// Images, launches, limits and faults.
#include "api/client.h"

static ol_result_t build(size_t count) {
  ol_module_t modules[3];
  ol_program_handle_t program;
  for (size_t index = 0; index < count; index++) {
    file_t image = read_file(index);
    modules[index] = (ol_module_t){image.bytes, image.size};
  }
  return olBuildProgram(context, gpus[0], count, modules, 0, NULL, &program);
}

CASE(invalid) { FAILS(INVALID_BINARY, build(1)); }

CASE(uncompilable) { FAILS(COMPILE_FAILURE, build(1)); }

CASE(unlinkable) { FAILS(LINK_FAILURE, build(2)); }

CASE(arguments) {
  void *memory = allocate(1, OL_ALLOC_TYPE_DEVICE, 1), *arguments[] = {&memory, &(char){42}};
  ol_kernel_launch_size_args_t size = {3, {2, 3, 4}, {5, 6, 7}, 8};
  OK(olLaunchKernel(queues[1], gpus[1], load_kernel(1, "store"), &size, NULL, 2, arguments, (size_t[]){8, 1}));
  OK(olSyncQueue(queues[1]));
}

CASE(initial_values) {
  file_t image = read_file(0);
  ol_module_t module = {image.bytes, image.size};
  ol_initial_value_t values[] = {{"seven", &(int){8}, 4, false}, {"unset", &(int){9}, 4, false}};
  ol_program_handle_t program;
  mark("start");
  OK(olBuildProgram(context, gpus[0], 1, &module, 1, values, &program));
  mark("patched");
  OK(olBuildProgram(context, gpus[0], 1, &module, 2, values, &program));
  OK(launch(0, find(program, "tiled", OL_SYMBOL_KIND_KERNEL), 0));
  OK(olSyncQueue(queues[0]));
}

// The kernel declares 2 KiB of its own.
CASE(shared_memory) {
  ol_symbol_handle_t kernel = load_kernel(0, "tiled");
  OK(launch(0, kernel, 46 << 10));
  mark("large");
  OK(launch(0, kernel, (46 << 10) + 1));
  OK(launch(0, kernel, 225 << 10));
  FAILS(INVALID_ARGUMENT, launch(0, kernel, (225 << 10) + 1));
  OK(olSyncQueue(queues[0]));
}

CASE(upload_after_kernel) {
  char byte = 0, *memory = allocate(0, OL_ALLOC_TYPE_DEVICE, 1);
  OK(launch(0, load_kernel(0, "tiled"), 0));
  mark("launched");
  OK(olMemcpy(queues[0], memory, gpus[0], &byte, host, 1));
  mark("queued");
  OK(olSyncQueue(queues[0]));
}

CASE(limits) {
  size_t heap;
  OK(olSetDeviceLimit(gpus[1], OL_DEVICE_LIMIT_STACK_SIZE, 8192));
  OK(olSetDeviceLimit(gpus[1], OL_DEVICE_LIMIT_HEAP_SIZE, 32 << 20));
  FAILS(INVALID_VALUE, olSetDeviceLimit(gpus[1], OL_DEVICE_LIMIT_STACK_SIZE, 1 << 30));
  FAILS(OUT_OF_RESOURCES, olSetDeviceLimit(gpus[1], OL_DEVICE_LIMIT_HEAP_SIZE, (size_t)1 << 40));
  OK(olGetDeviceLimit(gpus[1], OL_DEVICE_LIMIT_HEAP_SIZE, &heap));
  CHECK(heap == 32 << 20);
  OK(olGetDeviceLimit(gpus[0], OL_DEVICE_LIMIT_HEAP_SIZE, &heap));
  CHECK(heap == 8 << 20);
}

// A copy is the first call to hear of the fault, and the other device goes on working.
CASE(fault_before_copy) {
  char byte, *memory = allocate(0, OL_ALLOC_TYPE_DEVICE, 1), *other = allocate(1, OL_ALLOC_TYPE_DEVICE, 1);
  OK(launch(0, load_kernel(0, "tiled"), 0));
  ol_result_t copied = olMemcpy(queues[0], &byte, host, memory, gpus[0], 1);
  FAILS(BACKEND_FAILURE, copied ? copied : olSyncQueue(queues[0]));
  FAILS(BACKEND_FAILURE, olSyncQueue(queues[0]));
  FAILS(BACKEND_FAILURE, olMemcpy(NULL, memory, gpus[0], &byte, host, 1));
  OK(olMemcpy(NULL, other, gpus[1], &byte, host, 1));
}

CASE(fault_after_its_queue_is_gone) {
  ol_event_handle_t event;
  OK(launch(0, load_kernel(0, "tiled"), 0));
  OK(olCreateEvent(queues[0], OL_EVENT_FLAGS_NONE, &event));
  ol_result_t destroyed = olDestroyQueue(queues[0]);
  FAILS(BACKEND_FAILURE, destroyed ? destroyed : olSyncEvent(event));
}
