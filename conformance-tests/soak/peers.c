// Loses a peer in every round. A program of the C API gets its peers anew by shutting down and starting again.
#include "../remote/programs/client.h"
#include "rounds.h"

#include <pthread.h>
#include <signal.h>

enum { PEERS = 2, DEVICES = PEERS + 1 };

static void *work(void *device) {
  for (int repeat = 0; repeat < 10; repeat++)
    check_works(device);
  return NULL;
}

static void work_on_threads(const device_t *left_out) {
  pthread_t threads[DEVICES];
  int count = 0;
  for (int index = 0; index < DEVICES; index++)
    if (use(index) != left_out)
      CHECK(pthread_create(&threads[count++], NULL, work, use(index)) == 0);
  while (count)
    CHECK(pthread_join(threads[--count], NULL) == 0);
}

static void do_nothing(void *unused) {}

// It has memory of each kind, a kernel that runs, and work that waits on both sides.
static void lose(device_t *victim, bool by_a_crash) {
  void *managed;
  uint64_t *process = allocate(victim, 8), result;
  OK(olMemAlloc(victim->context, victim->handle, OL_ALLOC_TYPE_MANAGED, 1 << 16, &managed));
  memset(managed, 1, 1 << 16);
  OK(LAUNCH(victim, NULL, "find_process", WORD(process)));
  pid_t server = get(victim, process);
  CHECK(server > 1 && server != getpid());

  occupy(victim, "linger");
  OK(olMemcpy(victim->queue, &result, NULL, process, victim->handle, sizeof result));
  OK(olLaunchHostFunction(victim->queue, do_nothing, NULL));
  if (by_a_crash)
    CHECK(LAUNCH(victim, NULL, "store", 0, 1));
  else
    CHECK(kill(server, SIGKILL) == 0);
  ol_result_t failure = olSyncQueue(victim->queue);
  CHECK(failure && failure->Code == OL_ERRC_BACKEND_FAILURE);
}

static void one_round(int number) {
  device_t *victim = use(number % PEERS);
  CHECK(device_count == DEVICES && *victim->peer);
  work_on_threads(NULL);
  lose(victim, number / PEERS % 2);
  work_on_threads(victim);
  // It may tell of the loss once more.
  olShutDown();
  start();
}

CASE(rounds) {
  // It reads the image, which threads must not race to do.
  check_works(use(0));
  run_rounds(one_round);
}
