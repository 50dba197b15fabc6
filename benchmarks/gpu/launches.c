// The launches of the two contenders that have a queue: the same kernels, with the same geometry.
#include "operation.h"
#include "queue.h"
#include "triad.h"

enum { TRIAD_THREADS = 256 };

alignas(16) static const unsigned char image[] = {
#embed "kernels.image"
};

static void launch_and_wait(long count) {
  while (count--) {
    queue_launch(EMPTY, 1, 1, 0, NULL);
    queue_wait();
  }
}

static void launch_queued(long count) {
  while (count--) queue_launch(EMPTY, 1, 1, 0, NULL);
  queue_wait();
}

static void run_on_triad_arrays(kernel kernel) {
  triad_arrays *arrays = get_triad_arrays();
  void *arguments[] = {&arrays->a, &arrays->b, &arrays->c};
  queue_launch(kernel, sizes.triad_length / TRIAD_THREADS, TRIAD_THREADS, LENGTH(arguments), arguments);
  queue_wait();
}

static void fill(void) { run_on_triad_arrays(FILL); }

static void triad(long count) {
  while (count--) run_on_triad_arrays(TRIAD);
}

const operation launch_operations[] = {
    {"launch_and_wait", launch_and_wait},
    {"launch_queued", launch_queued},
    {"triad", triad, fill, check_triad},
    {},
};

void *start(void) {
  void *function = queue_open(image, sizeof image);
  launch_and_wait(1);
  return function;
}

void stop(void) { queue_close(); }
