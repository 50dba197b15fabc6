// Host threads that libomp did not start.
#pragma once

#include "check.h"

#include <pthread.h>

enum { THREADS = 6 };

static void (*thread_body)(int thread);
static pthread_barrier_t starting_line;

static void *start_thread(void *thread) {
  pthread_barrier_wait(&starting_line);
  thread_body((int)(intptr_t)thread);
  return NULL;
}

// Starts `body` on all threads together, and waits for them.
static inline void run_on_threads(void (*body)(int thread)) {
  pthread_t threads[THREADS];
  thread_body = body;
  pthread_barrier_init(&starting_line, NULL, THREADS);
  for (intptr_t i = 0; i < THREADS; i++)
    CHECK_EQ(pthread_create(&threads[i], NULL, start_thread, (void *)i), 0);
  for (int i = 0; i < THREADS; i++)
    CHECK_EQ(pthread_join(threads[i], NULL), 0);
  pthread_barrier_destroy(&starting_line);
}
