// Many queues on few hardware queues, events, and the process around them.
#include "api/client.h"
#include "api/fork.h"
#include <hsa/hsa.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

enum { QUEUES = 12 };

static ol_symbol_handle_t store;
static char *memory;

static void prepare(void) {
  store = load_kernel(0, "store");
  memory = allocate(0, OL_ALLOC_TYPE_DEVICE, 256);
}

static ol_queue_handle_t new_queue(void) {
  ol_queue_handle_t queue;
  OK(olCreateQueue(context, gpus[0], &queue));
  return queue;
}

// The log shows the tag as the second argument.
static void launch_tagged(ol_queue_handle_t queue, char tag) {
  ol_kernel_launch_size_args_t size = {1, {1, 1, 1}, {1, 1, 1}, 0};
  OK(olLaunchKernel(queue, gpus[0], store, &size, NULL, 2, (void *[]){&memory, &tag}, (size_t[]){8, 1}));
}

// Each kernel must see the byte that its queue wrote just before it.
CASE(in_order) {
  prepare();
  for (char tag = 0; tag < 40; tag++) {
    OK(olMemcpy(queues[0], memory, gpus[0], &tag, host, 1));
    launch_tagged(queues[0], tag);
    launch_tagged(queues[0], tag);
  }
  OK(olSyncQueue(queues[0]));
}

static void *launch_twenty(void *first) {
  ol_queue_handle_t queue = new_queue();
  for (int count = 0; count < 20; count++)
    launch_tagged(queue, (size_t)first + count);
  OK(olSyncQueue(queue));
  return NULL;
}

CASE(many_queues) {
  pthread_t threads[QUEUES];
  prepare();
  for (size_t index = 0; index < QUEUES; index++)
    CHECK(!pthread_create(&threads[index], NULL, launch_twenty, (void *)(20 * index)));
  for (int index = 0; index < QUEUES; index++)
    CHECK(!pthread_join(threads[index], NULL));
}

static void hold(void *semaphore) { sem_wait(semaphore); }

// Behind the host function are a copy in each direction and a kernel, and a second queue waits for them all.
CASE(held_queue) {
  static sem_t release;
  ol_event_handle_t event;
  prepare();
  char *pinned = allocate(0, OL_ALLOC_TYPE_HOST, 2);
  ol_queue_handle_t follower = new_queue();
  OK(olLaunchHostFunction(queues[0], hold, &release));
  OK(olMemcpy(queues[0], memory, gpus[0], pinned, host, 1));
  launch_tagged(queues[0], QUEUES);
  OK(olMemcpy(queues[0], pinned, host, memory, gpus[0], 1));
  OK(olCreateEvent(queues[0], OL_EVENT_FLAGS_NONE, &event));
  OK(olWaitEvents(follower, &event, 1));
  launch_tagged(follower, QUEUES + 1);
  for (int tag = 0; tag < QUEUES; tag++) {
    static sem_t passed;
    ol_queue_handle_t queue = new_queue();
    OK(olMemcpy(queue, memory + 1, gpus[0], pinned + 1, host, 1));
    launch_tagged(queue, tag);
    OK(olMemcpy(queue, pinned + 1, host, memory + 1, gpus[0], 1));
    OK(olLaunchHostFunction(queue, (void (*)(void *))sem_post, &passed));
    OK(olSyncQueue(queue));
    CHECK(!sem_trywait(&passed));
  }
  sem_post(&release);
  OK(olSyncQueue(follower));
}

// Only the last queue is waited for.
CASE(chain_of_events) {
  ol_queue_handle_t queue;
  ol_event_handle_t event;
  prepare();
  for (int tag = 0; tag < QUEUES; tag++) {
    queue = new_queue();
    if (tag > 0) {
      OK(olWaitEvents(queue, &event, 1));
      OK(olDestroyEvent(event));
    }
    launch_tagged(queue, tag);
    OK(olCreateEvent(queue, OL_EVENT_FLAGS_NONE, &event));
  }
  OK(olSyncQueue(queue));
}

static void count_call(void *calls) { __atomic_fetch_add((int *)calls, 1, __ATOMIC_RELAXED); }

// Each host function is behind a kernel of its own, and the last is on the other GPU. No queue is waited for.
CASE(calls_behind_kernels) {
  enum { CALLS = 200 };
  static int calls;
  ol_queue_handle_t queue;
  ol_event_handle_t event;
  prepare();
  mark("prepared");
  for (int call = 1; call < CALLS; call++) {
    launch_tagged(queue = new_queue(), 0);
    OK(olCreateEvent(queue, OL_EVENT_FLAGS_NONE, &event));
    OK(olLaunchHostFunction(queue, count_call, &calls));
  }
  OK(olWaitEvents(queues[1], &event, 1));
  OK(olLaunchHostFunction(queues[1], count_call, &calls));
  while (__atomic_load_n(&calls, __ATOMIC_RELAXED) < CALLS)
    usleep(1000);
}

CASE(pools) {
  prepare();
  for (int round = 0; round < 50; round++) {
    ol_queue_handle_t queue = new_queue();
    ol_event_handle_t event;
    void *scratch = allocate(0, OL_ALLOC_TYPE_DEVICE, 4096);
    OK(olMemcpy(queue, scratch, gpus[0], "x", host, 1));
    launch_tagged(queue, round);
    OK(olCreateEvent(queue, OL_EVENT_FLAGS_ENABLE_PROFILING, &event));
    OK(olSyncQueue(queue));
    OK(olDestroyEvent(event));
    OK(olMemFree(context, scratch));
    OK(olDestroyQueue(queue));
    mark("warm");
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static void nap(void *unused) { usleep(20000); }

// The time between the events holds the nap, and lies within the host's.
CASE(timestamps) {
  ol_event_handle_t first, second;
  float milliseconds;
  double start = now();
  OK(olCreateEvent(queues[1], OL_EVENT_FLAGS_ENABLE_PROFILING, &first));
  OK(olLaunchHostFunction(queues[1], nap, NULL));
  OK(olCreateEvent(queues[1], OL_EVENT_FLAGS_ENABLE_PROFILING, &second));
  OK(olSyncEvent(second));
  OK(olGetEventElapsedTime(first, second, &milliseconds));
  CHECK(20 <= milliseconds && milliseconds <= now() - start);
}

static void use(void) {
  prepare();
  launch_tagged(queues[0], 0);
  OK(olSyncQueue(queues[0]));
}

CASE(shared_runtime) {
  hsa_signal_t own;
  CHECK(!hsa_init() && !hsa_signal_create(1, 0, NULL, &own));
  use();
  OK(olShutDown());
  CHECK(hsa_signal_load_scacquire(own) == 1 && !hsa_signal_destroy(own));
  start();
  CHECK(!hsa_shut_down());
  use();
}

CASE(restart) {
  use();
  OK(olShutDown());
  start();
  use();
}

CASE(fork) {
  prepare();
  fork_after_a_launch(memory);
  use();
}
