// In every round, new threads open a library, run its regions and their own on each device, and close it.
//
// OpenMP cannot get a peer back. So one is killed at the start, and every round has routines fail on it.
#include "cases.h"
#include "rounds.h"

#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

// Two peers come first.
enum { LOST = 0, THREADS = 4, LENGTH = 1000 };

static bool uses_nowait;

static void use_a_library(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  CHECK(library);
  int (*add)(int) = dlsym(library, "add");
  // Another thread may have the library open, but has another device.
  int total = add(1);
  CHECK(total >= 1 && add(2) == total + 2);
  CHECK(dlclose(library) == 0);
}

static void run_regions(int length) {
  int values[LENGTH], sum = 0;
#pragma omp target data map(from : values[0 : length])
  {
#pragma omp target teams distribute parallel for num_teams(1) thread_limit(2) map(alloc : values[0 : length])
    for (int i = 0; i < length; i++)
      values[i] = i;
    if (uses_nowait) {
#pragma omp target nowait map(tofrom : sum) map(alloc : values[0 : length])
      sum = values[length - 1];
#pragma omp taskwait
      CHECK(sum == length - 1);
    }
  }
  CHECK(values[length - 1] == length - 1);
}

static void *work(void *argument) {
  int number = (intptr_t)argument;
  omp_set_default_device(LOST + 1 + number % THREADS);
  use_a_library(files[number / 2 % 2]);
  run_regions(1 + number * 7 % LENGTH);
  CHECK(!omp_target_alloc(1 << 20, LOST));
  return NULL;
}

static void check_closed(void) {
  for (int index = 0; index < 2; index++)
    CHECK(!dlopen(files[index], RTLD_NOW | RTLD_NOLOAD));
}

static void one_round(int number) {
  pthread_t threads[THREADS];
  for (int index = 0; index < THREADS; index++)
    CHECK(pthread_create(&threads[index], NULL, work, (void *)(intptr_t)(number * THREADS + index)) == 0);
  for (int index = 0; index < THREADS; index++)
    CHECK(pthread_join(threads[index], NULL) == 0);
  check_closed();
}

static void lose_a_peer(void) {
  pid_t server;
#pragma omp target device(LOST) map(from : server)
  server = getpid();
  CHECK(server > 1 && server != getpid() && kill(server, SIGKILL) == 0);
}

CASE(rounds) { run_rounds(one_round); }

// Once libomp has started its helpers for `nowait`, it cannot let go of a thread that ends. So these threads last.
static void one_round_in_a_team(int number) {
#pragma omp parallel for num_threads(THREADS)
  for (int index = 0; index < THREADS; index++)
    work((void *)(intptr_t)(number * THREADS + index));
  check_closed();
}

CASE(rounds_with_nowait) {
  uses_nowait = true;
  run_rounds(one_round_in_a_team);
}

int main(int count, char **arguments) {
  CHECK(omp_get_num_devices() == 1 + THREADS);
  lose_a_peer();
  run_case(arguments);
}
