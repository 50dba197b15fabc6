// What a program does with peers that are well.
#include <fcntl.h>

#include "client.h"

CASE(list) {
  for (int index = 0; index < device_count; index++) {
    printf("device: %s\n", *devices[index].peer ? devices[index].peer : "here");
    check_works(use(index));
  }
}

CASE(print_in_turn) {
  for (int round = 0; round < 20; round++) {
    device_t *device = use(0);
    OK(LAUNCH(device, round % 2 ? device->queue : NULL, "print", round));
    OK(olSyncQueue(device->queue));
    printf("after %d\n", round);
    fprintf(stderr, "after %d\n", round);
  }
}

CASE(print_much) { OK(LAUNCH(use(0), NULL, "print_lines", 100000)); }

CASE(print_bytes) { OK(LAUNCH(use(0), NULL, "print_bytes")); }

CASE(streams_block) {
  check_works(use(0));
  for (int stream = 0; stream < 3; stream++) CHECK(!(fcntl(stream, F_GETFL) & O_NONBLOCK));
}

CASE(read_input) {
  uint64_t *out = allocate(use(0), 8);
  OK(LAUNCH(use(0), NULL, "read_input", WORD(out)));
  CHECK(get(use(0), out) == (uint64_t)EOF);
  stop_at("own input");
}

CASE(exit_with_an_image_loaded) {
  OK(LAUNCH(use(0), NULL, "ask_for_farewell"));
  exit(0);
}

CASE(load_several_times) {
  device_t *device = use(0);
  ol_program_handle_t programs[3];
  print_server(device);
  OK(olDestroyProgram(device->program));
  get(device, allocate(device, 8));
  stop_at("before");
  for (int index = 0; index < 3; index++) {
    OK(try_load(device, &programs[index]));
    device->program = programs[index];
    check_works(device);
  }
  stop_at("loaded");
  for (int index = 0; index < 3; index++)
    OK(olDestroyProgram(programs[index]));
  stop_at("destroyed");
  OK(try_load(device, &device->program));
  check_works(device);
}

static void region(device_t *device, const char *text) {
  enum { SIZE = 32 };
  char in[SIZE] = "", out[SIZE];
  char *first = allocate(device, SIZE), *second = allocate(device, SIZE);
  strcpy(in, text);
  OK(olMemcpy(device->queue, first, device->handle, in, NULL, SIZE));
  OK(olMemcpy(device->queue, second, device->handle, first, device->handle, SIZE));
  OK(LAUNCH(device, device->queue, "shout", WORD(second)));
  OK(olMemcpy(device->queue, out, NULL, second, device->handle, SIZE));
  OK(olSyncQueue(device->queue));
  OK(olMemFree(device->context, first));
  OK(olMemFree(device->context, second));
  printf("result: %s\n", out);
}

CASE(warm_region) {
  region(use(0), "cold");
  stop_at("warm");
  region(use(0), "in one trip");
  stop_at("done");
}

CASE(work_beside_a_busy_queue) {
  device_t *busy = use(0), beside = *busy;
  uint64_t *end = occupy(busy, "linger");
  OK(olCreateQueue(busy->context, busy->handle, &beside.queue));
  check_works(&beside);
  check_works(use(1));
  bool is_done;
  OK(olQueryQueue(busy->queue, &is_done));
  CHECK(!is_done);
  put(busy, end, 1);
  OK(olSyncQueue(busy->queue));
}

// The test stops the first peer, which is then given more than any buffer holds.
CASE(work_beside_a_stalled_peer) {
  enum { SIZE = 32 << 20 };
  device_t *stalled = use(0);
  char *far = allocate(stalled, SIZE), *near = calloc(SIZE, 1);
  print_server(stalled);
  stop_at("ready");
  OK(olMemcpy(stalled->queue, far, stalled->handle, near, NULL, SIZE));
  check_works(use(1));
  stop_at("the other peer worked");
  OK(olSyncQueue(stalled->queue));
}

CASE(copy_much) {
  enum { COUNT = 16 << 20, SIZE = 8 * COUNT };
  device_t *device = use(0);
  uint64_t *near = malloc(SIZE), *far = allocate(device, SIZE), *wrong = allocate(device, 8);
  for (uint64_t index = 0; index < COUNT; index++)
    near[index] = index;
  OK(olMemFill(device->queue, far, 1, "x", SIZE));
  OK(olSyncQueue(device->queue));
  print_server(device);
  stop_at("both ends are in memory");

  OK(olMemcpy(device->queue, far, device->handle, near, NULL, SIZE));
  OK(LAUNCH(device, device->queue, "count_wrong_words", WORD(wrong), WORD(far), COUNT));
  OK(olSyncQueue(device->queue));
  CHECK(get(device, wrong) == 0);
  memset(near, 0, SIZE);
  OK(olMemcpy(NULL, near, NULL, far, device->handle, SIZE));
  for (uint64_t index = 0; index < COUNT; index++)
    CHECK(near[index] == index);
  stop_at("copied");
}

// With addresses not randomised, two servers that get the same requests give the same answers.
CASE(equal_addresses) {
  device_t *first = use(0), *second = use(1);
  uint64_t *one = allocate(first, 1 << 20), *other = allocate(second, 1 << 20);
  printf("addresses: %s\n", one == other ? "equal" : "different");
  put(first, one, 1);
  put(second, other, 2);
  OK(LAUNCH(second, NULL, "store", WORD(other + 1), 3));
  OK(olMemcpy(NULL, one + 1, first->handle, other, second->handle, 16));
  CHECK(get(first, one) == 1 && get(first, one + 1) == 2 && get(first, one + 2) == 3);
  OK(olMemFree(first->context, one));
  CHECK(olMemcpy(NULL, one, first->handle, "12345678", NULL, 8));
  CHECK(get(second, other) == 2);
  OK(olMemFree(second->context, other));
}
