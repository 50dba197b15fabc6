// The queue through the ol* API, on the first device that takes the image.
#include <err.h>
#include <offload/OffloadAPI.h>

#include "memory.h"
#include "queue.h"

static ol_device_handle_t gpu;
static ol_context_handle_t context;
static ol_program_handle_t program;
static ol_symbol_handle_t kernels[KERNEL_COUNT];
static ol_queue_handle_t queue;

static void check(ol_result_t result) {
  if (result != OL_SUCCESS) errx(1, "%s", result->Details);
}

static bool take_first(ol_device_handle_t device, void *) {
  gpu = device;
  return false;
}

void *queue_open(const void *image, size_t bytes) {
  check(olInit(NULL));
  check(olIterateCompatibleDevices(image, bytes, take_first, NULL));
  if (!gpu) errx(1, "no device takes the kernels; `offload devices` lists what there is");

  check(olCreateContext(1, &gpu, &context));
  check(olCreateProgram(context, gpu, image, bytes, &program));
  for (kernel k = 0; k < KERNEL_COUNT; k++)
    check(olGetSymbol(program, kernel_names[k], OL_SYMBOL_KIND_KERNEL, &kernels[k]));
  check(olCreateQueue(context, gpu, &queue));
  return olInit;
}

void queue_close(void) {
  check(olDestroyQueue(queue));
  check(olDestroyProgram(program));
  check(olDestroyContext(context));
  check(olShutDown());
}

void *device_allocate(size_t bytes) {
  void *memory;
  check(olMemAlloc(context, gpu, OL_ALLOC_TYPE_DEVICE, bytes, &memory));
  return memory;
}

void device_free(void *memory) { check(olMemFree(context, memory)); }

void *pinned_allocate(size_t bytes) {
  void *memory;
  check(olMemAllocHost(context, gpu, bytes, &memory));
  return memory;
}

void pinned_free(void *memory) { check(olMemFree(context, memory)); }

void queue_launch(kernel kernel, unsigned groups, unsigned threads, size_t argument_count, void **arguments) {
  static const size_t argument_sizes[MOST_ARGUMENTS] = {sizeof(void *), sizeof(void *), sizeof(void *)};
  ol_kernel_launch_size_args_t geometry = {.Dimensions = 1, .NumGroups = {groups, 1, 1}, .GroupSize = {threads, 1, 1}};
  check(olLaunchKernel(queue, gpu, kernels[kernel], &geometry, NULL, argument_count, arguments,
                       arguments ? argument_sizes : NULL));
}

void copy_to_device(void *device, const void *host, size_t bytes) {
  check(olMemcpy(queue, device, gpu, host, NULL, bytes));
  queue_wait();
}

void copy_from_device(void *host, const void *device, size_t bytes) {
  check(olMemcpy(queue, host, NULL, device, gpu, bytes));
  queue_wait();
}

void queue_wait(void) { check(olSyncQueue(queue)); }
