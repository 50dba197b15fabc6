// Each case breaks one of the driver's rules.
#include "driver.h"

CASE(no_init) { cuDeviceGetCount(&(int){0}); }

static void *allocate(void *unused) {
  cuMemAlloc(&memory, 1);
  return NULL;
}

CASE(no_context) {
  pthread_t thread;
  pthread_create(&thread, NULL, allocate, NULL);
  pthread_join(thread, NULL);
}

CASE(wrong_context) {
  load("store");
  enter(1);
  cuModuleUnload(module);
}

CASE(released_context) {
  OK(cuDevicePrimaryCtxRelease(0));
  allocate(NULL);
}

CASE(extra_pop) {
  OK(cuCtxPopCurrent(NULL));
  cuCtxPopCurrent(NULL);
}

CASE(foreign_event) {
  enter(1);
  cuEventRecord(new_event(), stream);
}

CASE(foreign_kernel) {
  enter(1);
  launch(load("store"), 1, 1, 0);
}

CASE(stale_stream) {
  OK(cuStreamDestroy(stream));
  cuStreamSynchronize(stream);
}

CASE(stale_kernel) {
  CUfunction kernel = load("store");
  OK(cuModuleUnload(module));
  launch(kernel, 1, 1, 0);
}

CASE(double_free) {
  OK(cuMemFree(memory));
  cuMemFree(memory);
}

CASE(wrong_free) { cuMemFree((CUdeviceptr)pinned); }

CASE(use_after_free) {
  OK(cuMemFree(memory));
  cuMemcpyHtoD(memory, pageable, 1);
}

CASE(overrun) { cuMemcpyHtoDAsync(memory + 1, pageable, SIZE, stream); }

CASE(swapped_sides) { cuMemcpyDtoH((void *)memory, (CUdeviceptr)pinned, 1); }

CASE(wrong_peer) { cuMemcpyPeer(memory, enter(1), memory + 1, context, 1); }

CASE(misaligned_fill) { cuMemsetD32Async(memory + 2, 0, 1, stream); }

CASE(narrow_pitch) {
  cuMemcpy2D(&(CUDA_MEMCPY2D){.srcMemoryType = CU_MEMORYTYPE_HOST, .srcHost = pageable, .srcPitch = 8,
                              .dstMemoryType = CU_MEMORYTYPE_DEVICE, .dstDevice = memory, .dstPitch = 7,
                              .WidthInBytes = 8, .Height = 2});
}

CASE(short_arguments) {
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, pageable, CU_LAUNCH_PARAM_BUFFER_SIZE, &(size_t){8}, NULL};
  cuLaunchKernel(load("store"), 1, 1, 1, 1, 1, 1, 0, stream, NULL, extra);
}

static void query(void *unused) { cuStreamQuery(stream); }

CASE(call_from_host_function) {
  OK(cuLaunchHostFunc(stream, query, NULL));
  cuStreamSynchronize(stream);
}

CASE(unload_in_use) {
  OK(launch(load("store"), 1, 1, 0));
  cuModuleUnload(module);
}

CASE(unregister_in_use) {
  OK(cuMemHostRegister(pageable, SIZE, 0));
  OK(cuMemcpyHtoDAsync(memory, pageable, SIZE, stream));
  cuMemHostUnregister(pageable);
}

CASE(free_in_use_elsewhere) {
  enter(1);
  OK(cuMemcpyHtoDAsync(memory, pinned, SIZE, new_stream()));
  cuMemFree(memory);
}

CASE(use_after_fork) {
  int status;
  if (fork() == 0)
    _exit(cuStreamQuery(stream));
  wait(&status);
  exit(WEXITSTATUS(status));
}

CASE(legacy_name) {
  CUresult (*legacy)(unsigned *, unsigned) = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemAlloc");
  legacy(&(unsigned){0}, 1);
}

enum { PAGE = 2 << 20 };

static const CUmemAllocationProp ON_DEVICE = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                              .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};

static CUmemGenericAllocationHandle physical(size_t size) {
  CUmemGenericAllocationHandle handle;
  OK(cuMemCreate(&handle, size, &ON_DEVICE, 0));
  return handle;
}

// Reserves four pages at `memory`, and maps the first two.
static void map_two_pages(void) {
  OK(cuMemAddressReserve(&memory, 4 * PAGE, 0, 0, 0));
  OK(cuMemMap(memory, 2 * PAGE, 0, physical(2 * PAGE), 0));
}

CASE(part_of_a_page) { physical(4096); }

CASE(map_unreserved) {
  map_two_pages();
  cuMemMap(memory + 3 * PAGE, 2 * PAGE, 0, physical(2 * PAGE), 0);
}

CASE(map_twice) {
  map_two_pages();
  cuMemMap(memory + PAGE, PAGE, 0, physical(PAGE), 0);
}

CASE(copy_without_access) {
  map_two_pages();
  cuMemcpyHtoD(memory, pageable, SIZE);
}

CASE(unmap_a_part) {
  map_two_pages();
  cuMemUnmap(memory, PAGE);
}

CASE(unmap_in_use) {
  map_two_pages();
  OK(cuMemSetAccess(memory, 2 * PAGE, &(CUmemAccessDesc){ON_DEVICE.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE}, 1));
  OK(launch(load("store"), 1, 1, 0));
  cuMemUnmap(memory, 2 * PAGE);
}

CASE(free_a_part_of_a_reservation) {
  OK(cuMemAddressReserve(&memory, 2 * PAGE, 0, 0, 0));
  cuMemAddressFree(memory, PAGE);
}
