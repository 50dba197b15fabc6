// The kernel `tiled` faults, and the work behind it never completes.
#include "api/client.h"
#include <pthread.h>
#include <unistd.h>

static ol_event_handle_t event;

static void fault(void) {
  OK(launch(0, load_kernel(0, "tiled"), 0));
  OK(olCreateEvent(queues[0], OL_EVENT_FLAGS_NONE, &event));
}

static void never_called(void *unused) { CHECK(false); }

static void *wait_for_event(void *unused) {
  FAILS(BACKEND_FAILURE, olSyncEvent(event));
  return NULL;
}

// Whichever call first hears of it.
#define SOON_FAILS(call, queue)                                                \
  do {                                                                         \
    ol_result_t first = call;                                                  \
    FAILS(BACKEND_FAILURE, first ? first : olSyncQueue(queue));                \
  } while (0)

CASE(every_waiter) {
  pthread_t threads[3];
  char byte, *memory = allocate(0, OL_ALLOC_TYPE_DEVICE, 1);
  fault();
  for (int index = 0; index < 3; index++)
    CHECK(!pthread_create(&threads[index], NULL, wait_for_event, NULL));
  SOON_FAILS(olLaunchHostFunction(queues[0], never_called, NULL), queues[0]);
  for (int index = 0; index < 3; index++)
    CHECK(!pthread_join(threads[index], NULL));
  FAILS(BACKEND_FAILURE, olQueryQueue(queues[0], &(bool){0}));
  FAILS(BACKEND_FAILURE, olMemcpy(NULL, memory, gpus[0], &byte, host, 1));
  OK(olMemcpy(queues[1], allocate(1, OL_ALLOC_TYPE_DEVICE, 1), gpus[1], &byte, host, 1));
  OK(olSyncQueue(queues[1]));
}

CASE(another_queue) {
  ol_queue_handle_t follower;
  ol_symbol_handle_t innocent = load_kernel(0, "narrow");
  ol_kernel_launch_size_args_t size = {1, {1, 1, 1}, {1, 1, 1}, 0};
  OK(olCreateQueue(context, gpus[0], &follower));
  fault();
  SOON_FAILS(olWaitEvents(follower, &event, 1) ?: olLaunchKernel(follower, gpus[0], innocent, &size, NULL, 0, NULL, NULL),
             follower);
}

CASE(another_device) {
  fault();
  SOON_FAILS(olWaitEvents(queues[1], &event, 1), queues[1]);
}

CASE(copy_from_the_stopped_device) {
  char byte, *memory = allocate(0, OL_ALLOC_TYPE_DEVICE, 1);
  fault();
  wait_for_event(NULL);
  SOON_FAILS(olMemcpy(queues[1], &byte, host, memory, gpus[0], 1), queues[1]);
}

CASE(copy_long_before) {
  char byte, *memory = allocate(0, OL_ALLOC_TYPE_DEVICE, 1), *other = allocate(1, OL_ALLOC_TYPE_DEVICE, 1);
  OK(olMemcpy(queues[1], other, gpus[1], memory, gpus[0], 1));
  OK(olSyncQueue(queues[1]));
  fault();
  wait_for_event(NULL);
  OK(olMemcpy(queues[1], &byte, host, other, gpus[1], 1));
  OK(olSyncQueue(queues[1]));
}

CASE(full_ring) {
  ol_symbol_handle_t innocent = load_kernel(0, "narrow");
  ol_result_t launched = NULL;
  fault();
  for (int count = 0; count < 100 && !launched; count++)
    launched = launch(0, innocent, 0);
  FAILS(BACKEND_FAILURE, launched);
}

CASE(stuck_copy) {
  static char buffer[64];
  char *memory = allocate(0, OL_ALLOC_TYPE_DEVICE, sizeof buffer);
  OK(olMemRegister(gpus[0], buffer, sizeof buffer, OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY, &(void *){0}));
  fault();
  SOON_FAILS(olMemcpy(queues[0], buffer, host, memory, gpus[0], sizeof buffer), queues[0]);
  olMemUnregister(gpus[0], buffer, OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY);
  olMemFree(context, memory);
}

CASE(queue_is_gone) {
  fault();
  FAILS(BACKEND_FAILURE, olDestroyQueue(queues[0]) ?: olSyncEvent(event));
}
