// No region here asks about its threads, so one that is brief may get only one.
#include "device.h"

enum { ROUNDS = 200 };

// Counts the threads in a way that the runtime cannot foresee.
static int threads_of_a_region(long steps) {
  int threads = 0;
#pragma omp target parallel nowait map(threads) reduction(+ : threads)
  {
    threads++;
#pragma omp for
    for (long i = 0; i < steps; i++)
      __asm__ volatile("");
  }
#pragma omp taskwait
  return threads;
}

//! cpu-only = "it is a setting of the host's threads"
//! skip-on.remote = "it is a setting of the host's threads"
//! env.OMP_NUM_THREADS = "2"
CASE(a_long_region_gets_its_team_back) {
  for (int round = 0; round < ROUNDS; round++)
    threads_of_a_region(64);
  // Nothing foretells that this one is long.
  threads_of_a_region(20 * 1000 * 1000);
  CHECK_EQ(threads_of_a_region(20 * 1000 * 1000), 2);
}

CASE(a_chain_of_brief_loops_does_all_its_work) {
  static int sums[64];
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp target parallel for nowait map(sums) depend(inout : sums)
    for (int i = 0; i < 64; i++)
      sums[i] += i;
  }
#pragma omp taskwait
  CHECK_EACH(sums, 64, ROUNDS * i);
}
