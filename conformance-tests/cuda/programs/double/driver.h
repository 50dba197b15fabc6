// A context, a stream and some memory for the cases that test the double itself.
#pragma once

#include "cases.h"
#include <cuda.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define GIVES(code, call) CHECK((call) == CUDA_ERROR_##code)
#define OK(call) CHECK((call) == CUDA_SUCCESS)

enum { SIZE = 256 };

static CUcontext context;
static CUstream stream;
static CUdeviceptr memory;
static CUmodule module;
static char *pinned, pageable[SIZE];

static inline CUcontext enter(CUdevice device) {
  CUcontext entered;
  OK(cuDevicePrimaryCtxRetain(&entered, device));
  OK(cuCtxSetCurrent(entered));
  return entered;
}

static inline CUstream new_stream(void) {
  CUstream created;
  OK(cuStreamCreate(&created, CU_STREAM_NON_BLOCKING));
  return created;
}

static inline CUevent new_event(void) {
  CUevent event;
  OK(cuEventCreate(&event, 0));
  return event;
}

static inline CUfunction load(const char *name) {
  CUfunction kernel;
  OK(cuModuleLoadData(&module, read_file(0).bytes));
  OK(cuModuleGetFunction(&kernel, module, name));
  return kernel;
}

static inline CUresult launch(CUfunction kernel, unsigned blocks, unsigned threads, unsigned shared) {
  void *arguments[] = {&memory, &(char){42}};
  return cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, shared, stream, arguments, NULL);
}

int main(int count, char **arguments) {
  if (strcmp(arguments[1], "no_init")) {
    OK(cuInit(0));
    context = enter(0);
    stream = new_stream();
    OK(cuMemAlloc(&memory, SIZE));
    OK(cuMemAllocHost((void **)&pinned, SIZE));
  }
  run_case(arguments);
}
