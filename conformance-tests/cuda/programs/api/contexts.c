// liboffload beside a program's own CUDA calls, and on two devices.
#include "api/client.h"
#include "api/fork.h"
#include <cuda.h>
#include <pthread.h>
#include <unistd.h>

static CUcontext current(void) {
  CUcontext handle;
  CHECK(cuCtxGetCurrent(&handle) == CUDA_SUCCESS);
  return handle;
}

static void use(int gpu) {
  char value = 1 + gpu, back = 0, *memory = allocate(gpu, OL_ALLOC_TYPE_DEVICE, 1);
  ol_event_handle_t event;
  OK(olMemFill(queues[gpu], memory, 1, &value, 1));
  OK(launch(gpu, load_kernel(gpu, "tiled"), 0));
  OK(olMemcpy(queues[gpu], &back, host, memory, gpus[gpu], 1));
  OK(olCreateEvent(queues[gpu], OL_EVENT_FLAGS_NONE, &event));
  OK(olSyncEvent(event));
  OK(olMemFree(context, memory));
  CHECK(back == value);
}

static void *use_both_within(void *own) {
  CHECK(cuCtxSetCurrent(own) == CUDA_SUCCESS);
  for (int round = 0; round < 4; round++) {
    use(round % 2);
    CHECK(current() == own);
  }
  return NULL;
}

static void on_another_thread(void *(*work)(void *), void *argument) {
  pthread_t thread;
  CHECK(!pthread_create(&thread, NULL, work, argument) && !pthread_join(thread, NULL));
}

CASE(own_context) {
  CUcontext own;
  CHECK(cuCtxCreate(&own, 0, 1) == CUDA_SUCCESS);
  use_both_within(own);
  on_another_thread(use_both_within, own);
  OK(olShutDown());
  CHECK(current() == own && cuCtxDestroy(own) == CUDA_SUCCESS && !current());
  start();
}

CASE(shared_primary_context) {
  CUcontext primary, native;
  CUdeviceptr memory;
  CHECK(cuDevicePrimaryCtxRetain(&primary, 0) == CUDA_SUCCESS);
  OK(olGetContextInfo(context, OL_CONTEXT_INFO_NATIVE_HANDLE, sizeof native, &native));
  CHECK(native == primary);
  use_both_within(primary);
  CHECK(cuMemAlloc(&memory, 1) == CUDA_SUCCESS);
  OK(olShutDown());
  CHECK(cuMemFree(memory) == CUDA_SUCCESS && cuDevicePrimaryCtxRelease(0) == CUDA_SUCCESS);
  start();
}

// The CUDA runtime takes the current context for the thread's device, which is the first if there is none.
CASE(no_context) {
  use(1);
  CHECK(!current());
}

CASE(restart) {
  use(0);
  OK(olShutDown());
  int count = 0;
  OK(olInit(NULL));
  OK(olIterateDevices(note_device, &count));
  OK(olCreateContext(1, &gpus[1], &context));
  OK(olCreateQueue(context, gpus[1], &queues[1]));
  use(1);
}

CASE(fork) {
  fork_after_a_launch(allocate(0, OL_ALLOC_TYPE_DEVICE, 1));
  use(0);
}
