// The queue as a program would make it with nothing but the CUDA driver.
#include "cuda_driver.h"
#include "memory.h"
#include "queue.h"

static CUdevice device;
static CUmodule module;
static CUfunction kernels[KERNEL_COUNT];
static CUstream stream;

void *queue_open(const void *image, size_t) {
  load_driver();
  CUcontext context;
  CALL(cuInit, 0);
  CALL(cuDeviceGet, &device, 0);
  CALL(cuDevicePrimaryCtxRetain, &context, device);
  CALL(cuCtxSetCurrent, context);
  CALL(cuModuleLoadDataEx, &module, image, 0, NULL, NULL);
  for (kernel k = 0; k < KERNEL_COUNT; k++) CALL(cuModuleGetFunction, &kernels[k], module, kernel_names[k]);
  CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  return driver.cuInit;
}

void queue_close(void) {
  CALL(cuStreamDestroy, stream);
  CALL(cuModuleUnload, module);
  CALL(cuDevicePrimaryCtxRelease, device);
}

void *device_allocate(size_t bytes) {
  CUdeviceptr memory;
  CALL(cuMemAlloc, &memory, bytes);
  return (void *)memory;
}

void device_free(void *memory) { CALL(cuMemFree, (CUdeviceptr)memory); }

void *pinned_allocate(size_t bytes) {
  void *memory;
  CALL(cuMemHostAlloc, &memory, bytes, 0);
  return memory;
}

void pinned_free(void *memory) { CALL(cuMemFreeHost, memory); }

void queue_launch(kernel kernel, unsigned groups, unsigned threads, size_t, void **arguments) {
  CALL(cuLaunchKernel, kernels[kernel], groups, 1, 1, threads, 1, 1, 0, stream, arguments, NULL);
}

void copy_to_device(void *device, const void *host, size_t bytes) {
  CALL(cuMemcpyHtoDAsync, (CUdeviceptr)device, host, bytes, stream);
  queue_wait();
}

void copy_from_device(void *host, const void *device, size_t bytes) {
  CALL(cuMemcpyDtoHAsync, host, (CUdeviceptr)device, bytes, stream);
  queue_wait();
}

void queue_wait(void) { CALL(cuStreamSynchronize, stream); }
