// Times the body of `while (again(timer))` in batches, and keeps the best, so that a busy neighbour does not decide it.
#pragma once
#include <time.h>

typedef struct {
  long count;  // repetitions begun so far
  long batch, left, batches;
  double began, batch_began, best;
} Timer;

static inline double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

__attribute__((noinline)) static int next_batch(Timer *timer) {
  const double shortest_batch = 4e6, usual_total = 8e7, longest_total = 4e8;
  double now = nanoseconds(), took = now - timer->batch_began;
  if (!timer->batch) {
    timer->began = now;
    timer->batch = 1;
  } else if (took < shortest_batch && !timer->batches) {
    timer->batch *= 2;
  } else {
    if (!timer->batches++ || took / timer->batch < timer->best) timer->best = took / timer->batch;
    if (now - timer->began > (timer->batches < 5 ? longest_total : usual_total)) return 0;
  }
  timer->left = timer->batch;
  timer->batch_began = nanoseconds();
  return 1;
}

static inline int again(Timer *timer) {
  // With no runtime call in the way, the compiler would merge the floor's repetitions.
  __asm__ volatile("" ::: "memory");
  if (!timer->left && !next_batch(timer)) return 0;
  timer->left--;
  timer->count++;
  return 1;
}
