// What a program sees when its first peer fails, or when it ends itself. The other devices must go on working.
#include "client.h"
#include <pthread.h>
#include <signal.h>

static void check_the_rest(void) {
  ol_program_handle_t program;
  uint64_t word = 0, *far;
  ol_result_t later = olMemAlloc(use(0)->context, use(0)->handle, OL_ALLOC_TYPE_DEVICE, 8, (void **)&far);
  report(later ? later : olMemcpy(NULL, far, use(0)->handle, &word, NULL, 8));
  report(try_load(use(0), &program));
  for (int index = 1; index < device_count; index++)
    check_works(use(index));
}

static void crash(const char *name, void *argument) {
  check_works(use(0));
  report(LAUNCH(use(0), NULL, name, WORD(argument), 1));
  check_the_rest();
}

CASE(missing_map) {
  uint64_t unmapped = 0;
  printf("address: %p\n", &unmapped);
  crash("store", &unmapped);
  CHECK(unmapped == 0);
}

CASE(last_words) { crash("last_words", NULL); }

CASE(abort) { crash("give_up", NULL); }

CASE(overflow) { crash("recurse", NULL); }

CASE(exit) { crash("leave", NULL); }

CASE(restart_after_a_crash) {
  crash("give_up", NULL);
  olShutDown();
  start();
  CHECK(*use(0)->peer);
  check_works(use(0));
}

static ol_event_handle_t event;
static ol_queue_handle_t behind_event;
static uint64_t *never_set;

static ol_result_t poll_queue(void) {
  ol_result_t result;
  for (bool is_done = false; !(result = olQueryQueue(use(0)->queue, &is_done)) && !is_done;)
    usleep(1000);
  return result;
}

static void *wait_in_some_way(void *way) {
  switch (WORD(way)) {
  case 0: report(olSyncQueue(use(0)->queue)); break;
  case 1: report(olSyncEvent(event)); break;
  case 2: report(olSyncQueue(behind_event)); break;
  case 3: report(poll_queue()); break;
  default: report(LAUNCH(use(0), NULL, "linger", WORD(never_set + 1)));
  }
  return NULL;
}

CASE(waiters) {
  enum { WAYS = 5 };
  device_t *device = use(0);
  pthread_t threads[WAYS];
  print_server(device);
  never_set = allocate(device, 24);
  put(device, never_set + 1, 0);
  put(device, never_set + 2, 0);
  occupy(device, "linger");
  OK(olCreateEvent(device->queue, 0, &event));
  OK(olCreateQueue(device->context, device->handle, &behind_event));
  OK(olWaitEvents(behind_event, &event, 1));
  for (uint64_t way = 0; way < WAYS; way++)
    CHECK(!pthread_create(&threads[way], NULL, wait_in_some_way, (void *)way));
  while (!get(device, never_set + 1))
    usleep(1000);
  stop_at("waiting");
  for (int way = 0; way < WAYS; way++)
    CHECK(!pthread_join(threads[way], NULL));
  stop_at("woken");
  check_the_rest();
}

// The sender is blocked, with more to send than any buffer holds.
CASE(stall_in_a_copy) {
  enum { SIZE = 32 << 20 };
  char *far = allocate(use(0), SIZE), *near = calloc(SIZE, 1);
  print_server(use(0));
  stop_at("waiting");
  report(olMemcpy(NULL, far, use(0)->handle, near, NULL, SIZE));
  stop_at("woken");
  check_the_rest();
}

// The test damages the stream at some point.
CASE(use_until_failure) {
  uint64_t *far = allocate(use(0), 8), word = 0;
  ol_result_t result;
  print_server(use(0));
  stop_at("ready");
  while (!(result = olMemcpy(NULL, &word, NULL, far, use(0)->handle, 8)))
    usleep(1000);
  report(result);
  check_the_rest();
}

CASE(long_kernel) { OK(LAUNCH(use(0), NULL, "doze", 2000)); }

CASE(long_rest) {
  check_works(use(0));
  usleep(2000 * 1000);
  check_works(use(0));
}

CASE(download) {
  enum { SIZE = 1 << 20 };
  char *far = allocate(use(0), SIZE), *near = calloc(SIZE, 1);
  OK(olMemFill(use(0)->queue, far, 1, "x", SIZE));
  OK(olSyncQueue(use(0)->queue));
  stop_at("ready");
  OK(olMemcpy(NULL, near, NULL, far, use(0)->handle, SIZE));
  CHECK(near[0] == 'x' && !memcmp(near, near + 1, SIZE - 1));
}

static void settle(void) {
  void *shared;
  OK(olMemAllocHost(use(0)->context, use(0)->handle, 1 << 20, &shared));
  print_server(use(0));
}

CASE(idle) {
  settle();
  stop_at("ready");
  check_works(use(0));
}

CASE(endless_kernel) {
  settle();
  occupy(use(0), "spin");
  stop_at("ready");
  exit(0);
}

CASE(endless_output) {
  settle();
  occupy(use(0), "chatter");
  stop_at("ready");
  exit(0);
}

CASE(exec) {
  settle();
  stop_at("ready");
  execlp("cat", "cat", NULL);
}

// The child lasts until standard input ends.
CASE(forked_child) {
  settle();
  if (!fork()) {
    for (char ignored; read(0, &ignored, 1) > 0;)
      ;
    _exit(0);
  }
  printf("at ready\n");
  pause();
}

CASE(shut_down) {
  settle();
  OK(olShutDown());
  stop_at("shut down");
}

// As a daemon does. A socket that took a standard stream's number would get what the program prints.
CASE(closed_streams_and_ignored_children) {
  OK(olShutDown());
  signal(SIGCHLD, SIG_IGN);
  for (int stream = 0; stream < 3; stream++)
    close(stream);
  start();
  CHECK(*use(0)->peer);
  for (int stream = 0; stream < 3; stream++)
    CHECK(write(stream, "stray text", 10) < 0);
  OK(LAUNCH(use(0), NULL, "print", 1));
  check_works(use(0));
}

static void *start_elsewhere(void *unused) {
  start();
  check_works(use(0));
  return NULL;
}

// Linux's signal for a parent's death comes when the parent thread ends.
CASE(started_by_a_thread_that_ends) {
  pthread_t thread;
  OK(olShutDown());
  CHECK(!pthread_create(&thread, NULL, start_elsewhere, NULL) && !pthread_join(thread, NULL));
  usleep(50 * 1000);
  check_works(use(0));
}
