// Commands must take effect in their queue's order, and none after its failure has been reported.
#include "client.h"
#include <pthread.h>
#include <signal.h>

static ol_queue_handle_t queues[2];
static ol_event_handle_t events[2];

static void *wait_for_the_other(void *index) {
  for (int round = 0; round < 100 * 1000; round++)
    OK(olWaitEvents(queues[WORD(index)], &events[!index], 1));
  return NULL;
}

CASE(crossed_waits) {
  pthread_t thread;
  for (int index = 0; index < 2; index++) {
    OK(olCreateQueue(use(0)->context, use(0)->handle, &queues[index]));
    OK(olCreateEvent(queues[index], OL_EVENT_FLAGS_ENABLE_PROFILING, &events[index]));
    OK(olSyncEvent(events[index]));
  }
  CHECK(!pthread_create(&thread, NULL, wait_for_the_other, (void *)1));
  wait_for_the_other(0);
  CHECK(!pthread_join(thread, NULL));
}

// The first peer is lost while its queue waits for the second.
CASE(lost_behind_another_peer) {
  static volatile uint64_t word;
  ol_event_handle_t event;
  ol_symbol_handle_t give_up = kernel(use(0), "give_up");
  uint64_t one = 1, *gate = occupy(use(1), "linger");
  OK(olCreateEvent(use(1)->queue, 0, &event));
  OK(olWaitEvents(use(0)->queue, &event, 1));
  OK(olMemcpy(use(0)->queue, (void *)&word, NULL, &one, NULL, 8));
  report(launch(use(0), NULL, give_up, (uint64_t[3]){0}));
  report(olSyncQueue(use(0)->queue));
  put(use(1), gate, 1);
  OK(olSyncEvent(event));
  usleep(50 * 1000);
  CHECK(word == 0);
}

// With fixed addresses, the server has its own stack here.
CASE(register_the_stack) {
  uint64_t word = 0;
  void *pinned;
  OK(olMemRegister(use(0)->handle, &word, 8, OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY, &pinned));
  OK(LAUNCH(use(0), NULL, "store", WORD(pinned), 21));
  OK(LAUNCH(use(0), NULL, "add", WORD(pinned), WORD(pinned), WORD(pinned)));
  CHECK(word == 42);
  OK(olMemUnregister(use(0)->handle, &word, OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY));
  check_works(use(0));
}

CASE(crash_with_signals_blocked) {
  sigset_t all;
  OK(olShutDown());
  CHECK(!sigfillset(&all) && !pthread_sigmask(SIG_BLOCK, &all, NULL));
  start();
  report(LAUNCH(use(0), NULL, "store", 8, 1));
}

// The program makes no call after the copy, and so only its output shows that the copy ended the kernel.
CASE(lone_copy) {
  ol_queue_handle_t other;
  uint64_t one = 1, *gate = occupy(use(0), "linger");
  OK(LAUNCH(use(0), use(0)->queue, "print", 7));
  OK(olCreateQueue(use(0)->context, use(0)->handle, &other));
  OK(olMemcpy(other, gate, use(0)->handle, &one, NULL, 8));
  stop_at("queued");
}

enum { DEVICE, OTHER_DEVICE, PLAIN, HOST, MANAGED, REGISTERED, KINDS };
enum { SIZE = 5 << 18, THREADS = 3 };

typedef struct {
  device_t *device;
  unsigned seed;
  ol_queue_handle_t queue;
  // What each kind of memory must hold once the queue is done.
  unsigned char *memory[KINDS], *model[KINDS];
} player_t;

static size_t below(player_t *player, size_t limit) { return rand_r(&player->seed) % limit; }

// Mostly near the start, so that commands overlap.
static size_t some(player_t *player) { return 1 + below(player, below(player, 24) ? 200 : SIZE - 200); }

static ol_device_handle_t owner(player_t *player, int kind) {
  return kind <= OTHER_DEVICE ? player->device->handle : NULL;
}

static void count(void *byte) { ++*(unsigned char *)byte; }

static void play_one(player_t *player) {
  int to = below(player, KINDS), from = (to + 1 + below(player, KINDS - 1)) % KINDS;
  size_t there = 8 * below(player, 16), here = 8 * below(player, 16), size = some(player);
  unsigned char *destination = player->memory[to] + there, *source = player->memory[from] + here;
  unsigned char *written = player->model[to] + there, *read = player->model[from] + here, byte = below(player, 256);
  ol_event_handle_t event;
  switch (below(player, 8)) {
  case 0:
    if (to == PLAIN)
      break;
    OK(olMemFill(player->queue, destination, 1, &byte, size));
    memset(written, byte, size);
    break;
  case 1: {
    size_t width = 1 + below(player, 20), rows = 1 + size / 60, pitch = width + below(player, 10);
    ol_strided_copy_t shape = {sizeof shape, width, rows, 2, pitch, pitch * rows, width, width * rows};
    OK(olMemcpyStrided(player->queue, destination, owner(player, to), source, owner(player, from), &shape));
    for (size_t row = 0; row < 2 * rows; row++)
      memcpy(written + row * pitch, read + row * width, width);
    break;
  }
  case 2:
  case 3:
    if (to == PLAIN || from == PLAIN)
      break;
    OK(LAUNCH(player->device, player->queue, "add", WORD(destination), WORD(source), WORD(destination)));
    *(uint64_t *)written += *(uint64_t *)read;
    break;
  case 4:
    if (to >= PLAIN) {
      OK(olLaunchHostFunction(player->queue, count, destination));
      count(written);
      break;
    }
    // Another queue takes over.
    OK(olCreateEvent(player->queue, byte % 2 ? OL_EVENT_FLAGS_ENABLE_PROFILING : 0, &event));
    OK(olDestroyQueue(player->queue));
    OK(olCreateQueue(player->device->context, player->device->handle, &player->queue));
    OK(olWaitEvents(player->queue, &event, 1));
    OK(olDestroyEvent(event));
    break;
  default:
    OK(olMemcpy(player->queue, destination, owner(player, to), source, owner(player, from), size));
    memcpy(written, read, size);
  }
}

static void *play(void *argument) {
  player_t *player = argument;
  device_t *device = player->device;
  unsigned char **memory = player->memory, *seen = malloc(SIZE);
  void *pinned;
  OK(olCreateQueue(device->context, device->handle, &player->queue));
  memory[DEVICE] = allocate(device, SIZE), memory[OTHER_DEVICE] = allocate(device, SIZE);
  memory[PLAIN] = malloc(SIZE), memory[REGISTERED] = malloc(SIZE);
  OK(olMemAllocHost(device->context, device->handle, SIZE, (void **)&memory[HOST]));
  OK(olMemAlloc(device->context, device->handle, OL_ALLOC_TYPE_MANAGED, SIZE, (void **)&memory[MANAGED]));
  OK(olMemRegister(device->handle, memory[REGISTERED], SIZE, OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY, &pinned));
  for (int kind = 0; kind < KINDS; kind++) {
    player->model[kind] = malloc(SIZE);
    for (size_t index = 0; index < SIZE; index++)
      player->model[kind][index] = index * (2 * kind + 3) >> 2;
    OK(olMemcpy(NULL, memory[kind], owner(player, kind), player->model[kind], NULL, SIZE));
  }
  for (int rounds = atoi(getenv("ROUNDS")); rounds--;) {
    // With few steps between waits, more of them go straight from this thread.
    for (size_t step = 1 + below(player, 40); step--;)
      play_one(player);
    OK(olSyncQueue(player->queue));
    for (int kind = 0; kind < KINDS; kind++) {
      size_t size = rounds % 64 ? 4096 : SIZE;
      OK(olMemcpy(NULL, seen, NULL, memory[kind], owner(player, kind), size));
      CHECK(!memcmp(seen, player->model[kind], size));
    }
  }
  OK(olMemUnregister(device->handle, memory[REGISTERED], OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY));
  return NULL;
}

CASE(random_commands) {
  player_t players[THREADS];
  pthread_t threads[THREADS];
  kernel(use(0), "add");
  for (int index = 0; index < THREADS; index++) {
    players[index] = (player_t){use(0), index + 1};
    CHECK(!pthread_create(&threads[index], NULL, play, &players[index]));
  }
  for (int index = 0; index < THREADS; index++)
    CHECK(!pthread_join(threads[index], NULL));
}
