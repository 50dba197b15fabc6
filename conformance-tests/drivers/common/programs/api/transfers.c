// Pools, peers, and host memory that the driver treats specially.
#include "client.h"

enum { SIZE = 64 };

static char sent[SIZE] = "these bytes go to a device and come back", between[SIZE], received[SIZE];

static void use_and_release(void) {
  ol_queue_handle_t queue;
  ol_event_handle_t event;
  OK(olCreateQueue(context, gpus[0], &queue));
  void *memory = allocate(0, OL_ALLOC_TYPE_DEVICE, 4096);
  OK(olMemcpy(NULL, memory, gpus[0], sent, host, SIZE));
  OK(olCreateEvent(queue, OL_EVENT_FLAGS_NONE, &event));
  OK(olSyncQueue(queue));
  OK(olDestroyEvent(event));
  OK(olMemFree(context, memory));
  OK(olDestroyQueue(queue));
}

CASE(pools) {
  mark("cold");
  use_and_release();
  mark("warm");
  for (int round = 0; round < 20; round++)
    use_and_release();
}

// The device has 64 MiB.
CASE(cache_gives_way) {
  void *small[48];
  for (int index = 0; index < 48; index++)
    small[index] = allocate(0, OL_ALLOC_TYPE_DEVICE, 512 << 10);
  for (int index = 0; index < 48; index++)
    OK(olMemFree(context, small[index]));
  allocate(0, OL_ALLOC_TYPE_DEVICE, 56 << 20);
  FAILS(OUT_OF_RESOURCES, olMemAlloc(context, gpus[0], OL_ALLOC_TYPE_DEVICE, 16 << 20, small));
}

// Leaves the device no free memory, and 4 MiB in the cache.
static void fill_device(void) {
  void *spare = allocate(0, OL_ALLOC_TYPE_DEVICE, 4 << 20);
  for (size_t size = 32 << 20; size >= SIZE; size /= 2)
    while (!olMemAlloc(context, gpus[0], OL_ALLOC_TYPE_DEVICE, size, &(void *){0})) {
    }
  OK(olMemFree(context, spare));
}

CASE(cache_gives_way_to_image) {
  fill_device();
  load(0);
}

CASE(cache_gives_way_to_heap) {
  fill_device();
  OK(olSetDeviceLimit(gpus[0], OL_DEVICE_LIMIT_HEAP_SIZE, 2 << 20));
}

static void check_arrived(int gpu, void *memory) {
  OK(olMemcpy(queues[0], received, host, memory, gpus[gpu], SIZE));
  OK(olSyncQueue(queues[0]));
  CHECK(!memcmp(sent, received, SIZE));
}

CASE(peers) {
  for (int round = 0; round < 3; round++) {
    void *first = allocate(0, OL_ALLOC_TYPE_DEVICE, SIZE), *second = allocate(1, OL_ALLOC_TYPE_DEVICE, SIZE);
    OK(olMemcpy(queues[0], first, gpus[0], sent, host, SIZE));
    OK(olMemcpy(queues[0], second, gpus[1], first, gpus[0], SIZE));
    check_arrived(1, second);
  }
}

static void upload_between(void) {
  void *memory = allocate(0, OL_ALLOC_TYPE_DEVICE, SIZE);
  OK(olMemcpy(queues[0], memory, gpus[0], between, host, SIZE));
  check_arrived(0, memory);
}

static void fill_between(void *unused) { memcpy(between, sent, SIZE); }

CASE(after_host_copy) {
  OK(olMemcpy(queues[0], between, host, sent, host, SIZE));
  upload_between();
}

CASE(after_host_function) {
  OK(olLaunchHostFunction(queues[0], fill_between, NULL));
  upload_between();
}

CASE(after_another_queue) {
  ol_event_handle_t filled;
  OK(olLaunchHostFunction(queues[1], fill_between, NULL));
  OK(olCreateEvent(queues[1], OL_EVENT_FLAGS_NONE, &filled));
  OK(olWaitEvents(queues[0], &filled, 1));
  upload_between();
}

static void register_half(char *buffer) {
  OK(olMemRegister(gpus[0], buffer, SIZE / 2 - 4, OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY, &(void *){0}));
}

CASE(partly_registered) {
  register_half(between);
  register_half(received);
  fill_between(NULL);
  upload_between();
}

CASE(partly_registered_after_host_function) {
  register_half(between);
  OK(olLaunchHostFunction(queues[0], fill_between, NULL));
  upload_between();
}

CASE(partly_registered_rows) {
  void *memory = allocate(0, OL_ALLOC_TYPE_DEVICE, SIZE);
  ol_strided_copy_t rows = {sizeof rows, 8, 4, 1, 16, SIZE, 16, SIZE};
  register_half(sent);
  OK(olMemcpyStrided(queues[0], memory, gpus[0], sent, host, &rows));
  OK(olMemcpyStrided(queues[0], (char *)memory + 8, gpus[0], sent + 8, host, &rows));
  check_arrived(0, memory);
}
