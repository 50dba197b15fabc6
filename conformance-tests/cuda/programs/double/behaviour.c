// What a correct caller sees of the double. Work stays queued here until it is waited for.
#include "driver.h"

CASE(pinned_copies_are_late) {
  pinned[0] = 1, pinned[1] = 0;
  OK(cuMemcpyHtoDAsync(memory, pinned, 1, stream));
  OK(cuMemcpyDtoHAsync(pinned + 1, memory, 1, stream));
  pinned[0] = 2;
  CHECK(pinned[1] == 0);
  GIVES(NOT_READY, cuStreamQuery(stream));
  while (cuStreamQuery(stream) == CUDA_ERROR_NOT_READY) {
  }
  CHECK(pinned[1] == 2);
}

CASE(pageable_copies_are_not) {
  pageable[0] = 1;
  OK(cuMemcpyHtoDAsync(memory, pageable, 1, stream));
  pageable[0] = 2;
  OK(cuMemcpyDtoHAsync(pageable + 1, memory, 1, stream));
  CHECK(pageable[1] == 1);
}

CASE(only_events_order_streams) {
  CUstream other = new_stream();
  CUevent filled = new_event();
  OK(cuMemsetD8Async(memory, 5, SIZE, stream));
  OK(cuEventRecord(filled, stream));
  OK(cuMemcpyDtoHAsync(pageable, memory, 1, other));
  OK(cuStreamWaitEvent(other, filled, 0));
  OK(cuMemcpyDtoHAsync(pageable + 1, memory, 1, other));
  CHECK(pageable[0] == (char)0xcd && pageable[1] == 5);
}

CASE(quick_work_is_done_at_once) {
  uint64_t (*nanoseconds)(void) = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuda_double_nanoseconds");
  uint64_t before = nanoseconds();
  OK(cuMemsetD8Async((CUdeviceptr)pinned, 5, SIZE, stream));
  CHECK(pinned[0] == 5 && nanoseconds() > before);
}

static void call_late(void) { printf("late call: %d\n", cuStreamQuery(stream)); }

CASE(call_during_exit) {}

__attribute__((constructor)) static void before_the_driver_starts(void) {
  if (getenv("CALL_LATE"))
    atexit(call_late);
}

CASE(errors_are_not_breaches) {
  CUfunction store = load("store"), tiled = load("tiled");
  CUdeviceptr address;
  GIVES(OUT_OF_MEMORY, cuMemAlloc(&address, (size_t)80 << 30));
  GIVES(NOT_FOUND, cuModuleGetGlobal(&address, NULL, module, "absent"));
  GIVES(INVALID_IMAGE, cuModuleLoadData(&module, "not an image"));
  GIVES(INVALID_VALUE, launch(store, 0, 1, 0));
  GIVES(INVALID_VALUE, launch(store, 1, 257, 0));
  GIVES(INVALID_VALUE, launch(tiled, 1, 1025, 0));
  GIVES(COOPERATIVE_LAUNCH_TOO_LARGE,
        cuLaunchCooperativeKernel(tiled, 265, 1, 1, 1024, 1, 1, 0, stream, NULL));
  OK(launch(tiled, 1, 1024, 46 << 10));
  GIVES(INVALID_VALUE, launch(tiled, 1, 1, (46 << 10) + 1));
  GIVES(INVALID_VALUE, cuFuncSetAttribute(tiled, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 226 << 10));
  OK(cuFuncSetAttribute(tiled, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 225 << 10));
  OK(launch(tiled, 1, 1, 225 << 10));
  OK(cuMemHostRegister(pageable, 16, 0));
  GIVES(HOST_MEMORY_ALREADY_REGISTERED, cuMemHostRegister(pageable + 15, 16, 0));
  GIVES(INVALID_VALUE, cuMemcpyHtoD(memory, pageable, 17));
  OK(cuCtxSetCurrent(NULL));
  GIVES(INVALID_CONTEXT, cuMemsetD8Async(memory, 0, 1, stream));
}

CASE(touch_device_memory) { *(volatile char *)memory = 1; }

CASE(launch_store) {
  OK(launch(load("store"), 3, 64, 16));
  OK(cuMemsetD8Async(memory, 2, SIZE, stream));
  CUstream earlier = new_stream();
  OK(cuMemsetD8Async(memory, 1, SIZE, earlier));
  OK(cuStreamSynchronize(earlier));
  OK(cuStreamSynchronize(stream));
}

CASE(fault) {
  OK(launch(load("store"), 1, 1, 0));
  OK(cuMemsetD8Async(memory, 0, 1, stream));
  GIVES(ILLEGAL_ADDRESS, cuStreamSynchronize(stream));
  GIVES(ILLEGAL_ADDRESS, cuMemAlloc(&memory, 1));
  enter(1);
  OK(cuMemAlloc(&memory, 1));
}

CASE(leak_everything) {
  new_event();
  load("store");
  OK(cuLinkCreate(0, NULL, NULL, &(CUlinkState){0}));
  OK(cuMemAllocManaged(&memory, 1, CU_MEM_ATTACH_GLOBAL));
  OK(cuMemHostRegister(pageable, SIZE, 0));
  OK(cuCtxPushCurrent(context));
}
