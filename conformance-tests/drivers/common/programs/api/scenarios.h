// The scenarios that need no image. Each checks its results, so a lost error shows.
#pragma once

#include "client.h"

enum { SIZE = 256 };

static unsigned char sent[SIZE], received[SIZE];

static void *upload(int gpu) {
  for (int index = 0; index < SIZE; index++)
    sent[index] = index;
  void *memory = allocate(gpu, OL_ALLOC_TYPE_DEVICE, SIZE);
  OK(olMemcpy(queues[0], memory, gpus[gpu], sent, host, SIZE));
  return memory;
}

static void download(int gpu, void *memory) {
  memset(received, 0, SIZE);
  OK(olMemcpy(queues[0], received, host, memory, gpus[gpu], SIZE));
  OK(olSyncQueue(queues[0]));
}

CASE(memory) {
  void *device = upload(0), *pinned = allocate(0, OL_ALLOC_TYPE_HOST, SIZE), *registered;
  const void *managed = allocate(0, OL_ALLOC_TYPE_MANAGED, SIZE);
  OK(olMemPrefetch(queues[0], 1, &managed, &(size_t){SIZE}, OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE));
  OK(olMemRegister(gpus[0], received, SIZE, OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY, &registered));
  OK(olMemcpy(queues[0], pinned, host, device, gpus[0], SIZE));
  download(0, device);
  CHECK(!memcmp(sent, received, SIZE) && !memcmp(sent, pinned, SIZE));
  OK(olMemUnregister(gpus[0], received, OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY));
  OK(olMemFree(context, device));
  OK(olMemFree(context, pinned));
  OK(olMemTrim(context));
  OK(olSetDeviceLimit(gpus[0], OL_DEVICE_LIMIT_STACK_SIZE, 4096));
  size_t stack;
  char name[256];
  OK(olGetDeviceInfo(gpus[0], OL_DEVICE_INFO_PRODUCT_NAME, sizeof name, name));
  OK(olGetDeviceLimit(gpus[0], OL_DEVICE_LIMIT_STACK_SIZE, &stack));
  CHECK(stack == 4096 && strstr(name, " double"));
}

CASE(copies) {
  for (int gpu = 0; gpu < 2; gpu++) {
    void *from = upload(0), *to = allocate(gpu, OL_ALLOC_TYPE_DEVICE, SIZE);
    OK(olMemcpy(queues[0], to, gpus[gpu], from, gpus[0], SIZE));
    download(gpu, to);
    CHECK(!memcmp(sent, received, SIZE));
    for (size_t planes = 1; planes <= 2; planes++) {
      ol_strided_copy_t box = {sizeof box, 4, 2, planes, 8, 32, 16, 64};
      OK(olMemcpyStrided(queues[0], to, gpus[gpu], from, gpus[0], &box));
      download(gpu, to);
      CHECK(received[8] == 16 && received[12] == 12 && received[32] == (planes == 2 ? 64 : 32));
    }
  }
}

CASE(fills) {
  void *memory = upload(0);
  for (size_t pattern = 1; pattern <= 64; pattern *= pattern < 4 ? 2 : 16) {
    OK(olMemFill(queues[0], memory, pattern, sent + 1, SIZE));
    download(0, memory);
    for (int index = 0; index < SIZE; index++)
      CHECK(received[index] == 1 + index % pattern);
  }
}

static void count_call(void *calls) { ++*(int *)calls; }

CASE(events) {
  static int calls;
  ol_event_handle_t first, second;
  bool complete, idle;
  float time;
  calls = 0;
  OK(olCreateEvent(queues[0], OL_EVENT_FLAGS_ENABLE_PROFILING, &first));
  OK(olLaunchHostFunction(queues[0], count_call, &calls));
  OK(olCreateEvent(queues[0], OL_EVENT_FLAGS_ENABLE_PROFILING, &second));
  OK(olWaitEvents(queues[1], &second, 1));
  OK(olSyncQueue(queues[1]));
  CHECK(calls == 1);
  OK(olGetEventInfo(first, OL_EVENT_INFO_IS_COMPLETE, sizeof complete, &complete));
  OK(olSyncEvent(second));
  OK(olGetEventElapsedTime(first, second, &time));
  OK(olQueryQueue(queues[0], &idle));
  CHECK(complete && idle && time >= 0);
  mark("end");
  OK(olDestroyEvent(first));
  OK(olDestroyQueue(queues[1]));
}
