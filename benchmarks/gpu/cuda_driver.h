// The CUDA driver's functions, loaded at run time.
#pragma once
#include <cuda.h>
#include <dlfcn.h>
#include <err.h>

#define DRIVER_FUNCTIONS(X)                                                                                      \
  X(cuGetErrorName) X(cuInit) X(cuDeviceGet) X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease)            \
  X(cuCtxSetCurrent) X(cuModuleLoadDataEx) X(cuModuleUnload) X(cuModuleGetFunction) X(cuStreamCreate)            \
  X(cuStreamDestroy) X(cuStreamSynchronize) X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost)        \
  X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuLaunchKernel) X(cuDriverGetVersion) X(cuDeviceGetCount)        \
  X(cuDeviceGetName) X(cuDeviceGetAttribute)

// cuda.h's macros turn each name into its versioned one before it is quoted.
#define QUOTE(name) #name
#define DECLARE(name) typeof(name) *name;
#define RESOLVE(name) \
  if (!(driver.name = dlsym(library, QUOTE(name)))) errx(1, "%s", dlerror());
#define CALL(name, ...) check(driver.name(__VA_ARGS__), #name)

static struct { DRIVER_FUNCTIONS(DECLARE) } driver;

static void check(CUresult result, const char *call) {
  if (result == CUDA_SUCCESS) return;
  const char *name = NULL;
  driver.cuGetErrorName(result, &name);
  errx(1, "%s failed with %s (%d)", call, name ? name : "an unknown error", result);
}

static void load_driver(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) errx(1, "%s", dlerror());
  DRIVER_FUNCTIONS(RESOLVE)
}
