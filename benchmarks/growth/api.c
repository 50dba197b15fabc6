// liboffload's objects, at any number, on the first device. The image is that of kernels.c.
#include "cases.h"
#include <offload/OffloadAPI.h>
#include <pthread.h>
#include <semaphore.h>

enum { ROUNDS = 20 };

static ol_device_handle_t device;
static ol_context_handle_t context;

static void ok(ol_result_t result) {
  if (result) {
    fprintf(stderr, "%s\n", result->Details);
    exit(1);
  }
}

static bool note_device(ol_device_handle_t found, void *unused) {
  device = found;
  return false;
}

static void start(void) {
  ok(olInit(NULL));
  ok(olIterateDevices(note_device, NULL));
  ok(olCreateContext(1, &device, &context));
}

static void *allocate(ol_alloc_type_t type, size_t size) {
  void *address;
  ok(type == OL_ALLOC_TYPE_HOST ? olMemAllocHost(context, device, size, &address)
                                : olMemAlloc(context, device, type, size, &address));
  return address;
}

static ol_queue_handle_t *new_queues(size_t count) {
  ol_queue_handle_t *queues = malloc(count * sizeof *queues);
  for (size_t index = 0; index < count; index++)
    ok(olCreateQueue(context, device, &queues[index]));
  return queues;
}

static void put(ol_queue_handle_t queue, uint64_t *place, uint64_t *value) {
  ok(olMemcpy(queue, place, device, value, NULL, sizeof *value));
}

static uint64_t get(uint64_t *place) {
  uint64_t value;
  ok(olMemcpy(NULL, &value, NULL, place, device, sizeof value));
  return value;
}

CASE(allocations) {
  start();
  uint64_t **blocks = malloc(size * sizeof *blocks), *order = in_order(RANDOM, size);
  for (uint64_t index = 0; index < size; index++) {
    blocks[index] = allocate(OL_ALLOC_TYPE_DEVICE, 8 + 8 * (index % 8));
    if (index % 64 == 0)
      put(NULL, blocks[index], &index);
  }
  for (size_t turn = 0; turn < size; turn++) {
    CHECK(order[turn] % 64 != 0 || get(blocks[order[turn]]) == order[turn]);
    ok(olMemFree(context, blocks[order[turn]]));
  }
}

CASE(kernels) {
  start();
  FILE *file = fopen(image_path, "rb");
  CHECK(file && !fseek(file, 0, SEEK_END));
  size_t length = ftell(file), *order = in_order(RANDOM, size);
  char *image = malloc(length), name[32];
  CHECK(!fseek(file, 0, SEEK_SET) && fread(image, 1, length, file) == length);

  ol_program_handle_t program;
  ol_queue_handle_t queue = *new_queues(1);
  ol_kernel_launch_size_args_t grid = {1, {1, 1, 1}, {1, 1, 1}, 0};
  uint64_t *sum = allocate(OL_ALLOC_TYPE_DEVICE, sizeof *sum), expected = 0;
  put(NULL, sum, &expected);
  ok(olCreateProgram(context, device, image, length, &program));
  for (size_t turn = 0; turn < size; turn++) {
    ol_symbol_handle_t kernel;
    sprintf(name, "add_%zu", size + order[turn]);
    ok(olGetSymbol(program, name, OL_SYMBOL_KIND_KERNEL, &kernel));
    ok(olLaunchKernel(queue, device, kernel, &grid, NULL, 1, (void *[]){&sum}, (size_t[]){sizeof sum}));
    expected += size + order[turn];
  }
  ok(olSyncQueue(queue));
  CHECK(!kernels_run || get(sum) == expected);
  ok(olDestroyProgram(program));
}

static void hold(void *gate) {
  while (sem_wait(gate))
    ;
}

static void count_call(void *calls) { __atomic_fetch_add((size_t *)calls, 1, __ATOMIC_RELAXED); }

typedef enum { NOTHING, ONE_EVENT, OWN_EVENT, QUEUE_BEFORE } awaited_t;

// Each queue waits, copies a word and calls the host. The events are those of a queue that is held until all is submitted.
static void queues(size_t count, awaited_t awaited) {
  start();
  ol_queue_handle_t first = *new_queues(1), *queues = new_queues(count);
  uint64_t *near = allocate(OL_ALLOC_TYPE_HOST, 8 * count), *far = allocate(OL_ALLOC_TYPE_DEVICE, 8 * count);
  size_t calls = 0;
  sem_t gate;
  sem_init(&gate, 0, 0);
  for (size_t round = 1; round <= ROUNDS; round++) {
    ol_event_handle_t event;
    if (awaited != NOTHING)
      ok(olLaunchHostFunction(first, hold, &gate));
    ok(olCreateEvent(first, OL_EVENT_FLAGS_NONE, &event));
    for (size_t index = 0; index < count; index++) {
      near[index] = round * index;
      ok(olWaitEvents(queues[index], &event, 1));
      put(queues[index], far + index, near + index);
      ok(olLaunchHostFunction(queues[index], count_call, &calls));
      if (awaited == OWN_EVENT)
        ok(olMemcpy(first, far + index, device, near + index, NULL, 1));
      if (awaited == OWN_EVENT || awaited == QUEUE_BEFORE) {
        ok(olDestroyEvent(event));
        ok(olCreateEvent(awaited == OWN_EVENT ? first : queues[index], OL_EVENT_FLAGS_NONE, &event));
      }
    }
    ok(olDestroyEvent(event));
    sem_post(&gate);
    ok(olSyncQueue(first));
    for (size_t index = count; index-- > 0;)
      ok(olSyncQueue(queues[index]));
    memset(near, 0, 8 * count);
    ok(olMemcpy(NULL, near, NULL, far, device, 8 * count));
    for (size_t index = 0; index < count; index++)
      CHECK(near[index] == round * index);
    CHECK(calls == round * count);
  }
}

CASE(queues_apart) { queues(size, NOTHING); }
CASE(queues_on_one_event) { queues(size, ONE_EVENT); }
CASE(queues_on_own_events) { queues(size, OWN_EVENT); }
CASE(queues_in_a_chain) { queues(size, QUEUE_BEFORE); }

static void *copy_repeatedly(void *unused) {
  ol_queue_handle_t queue = *new_queues(1);
  for (uint64_t round = 0; round < 500; round++) {
    uint64_t *word = allocate(OL_ALLOC_TYPE_DEVICE, sizeof *word);
    put(queue, word, &round);
    ok(olSyncQueue(queue));
    CHECK(get(word) == round);
    ok(olMemFree(context, word));
  }
  return NULL;
}

CASE(threads) {
  start();
  pthread_t threads[size];
  for (size_t index = 0; index < size; index++)
    CHECK(!pthread_create(&threads[index], NULL, copy_repeatedly, NULL));
  for (size_t index = 0; index < size; index++)
    CHECK(!pthread_join(threads[index], NULL));
}

// The size is in MiB. Each command covers the whole array.
CASE(array) {
  start();
  size_t bytes = size << 20, count = bytes / 8;
  uint64_t *near = malloc(bytes), *far = allocate(OL_ALLOC_TYPE_DEVICE, bytes), pattern = 0x0102030405060708;
  ol_queue_handle_t queue = *new_queues(1);
  CHECK(near);
  ok(olMemFill(queue, far, sizeof pattern, &pattern, bytes));
  ok(olMemcpy(queue, near, NULL, far, device, bytes));
  ok(olSyncQueue(queue));
  for (size_t index = 0; index < count; index++) {
    CHECK(near[index] == pattern);
    near[index] = index;
  }
  ok(olMemcpy(NULL, far, device, near, NULL, bytes));
  memset(near, 0, bytes);
  ok(olMemcpy(NULL, near, NULL, far, device, bytes));
  for (size_t index = 0; index < count; index++)
    CHECK(near[index] == index);
}
