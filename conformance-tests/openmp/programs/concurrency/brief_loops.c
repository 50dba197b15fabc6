// A loop may get only one thread, unless a region of its image has a `num_threads` clause. None here has.
#include "device.h"

//! cpu-only = "it is a setting of the host's threads"
//! skip-on.remote = "it is a setting of the host's threads"
CASE(brief_loops_leave_other_regions_their_threads) {
  enum { LOOPS = 200, LENGTH = 64 };
  static int open[LENGTH], limited[LENGTH];
  omp_set_num_threads(3);
  for (int round = 0; round < LOOPS; round++) {
#pragma omp target teams distribute parallel for nowait map(open) depend(inout : open)
    for (int i = 0; i < LENGTH; i++)
      open[i] += i;
#pragma omp target teams distribute parallel for num_teams(1) nowait map(limited) depend(inout : open)
    for (int i = 0; i < LENGTH; i++)
      limited[i] += i;
  }
  int threads = 0;
#pragma omp target parallel nowait map(threads) depend(inout : open)
  __atomic_fetch_or(&threads, 1 << omp_get_thread_num(), __ATOMIC_RELAXED);
#pragma omp taskwait
  CHECK_EQ(threads, 0x7);
  CHECK_EACH(open, LENGTH, LOOPS * i);
  CHECK_EACH(limited, LENGTH, LOOPS * i);
}

//! cpu-only = "it is about the host's threads"
//! skip-on.remote = "it is about the host's threads"
CASE(a_loop_inside_a_parallel_construct_does_not_fork) {
#pragma omp parallel num_threads(2)
  {
    int threads = 0;
#pragma omp target teams distribute parallel for reduction(max : threads)
    for (int i = 0; i < 100; i++)
      threads = omp_get_num_threads();
    CHECK_EQ(threads, 1);
  }
}

enum { ROUNDS = 200 };

//! cpu-only = "a GPU rounds the number of threads"
//! env.OMP_NUM_THREADS = "2"
//! env.KMP_TEAMS_THREAD_LIMIT = "2"
CASE(a_brief_loop_keeps_the_threads_that_it_asks_for) {
  int most[ROUNDS] = {0};
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp target teams distribute parallel for num_teams(1) thread_limit(2) nowait map(most[round : 1])
    for (int i = 0; i < 2; i++)
      __atomic_store_n(&most[round], omp_get_num_threads(), __ATOMIC_RELAXED);
#pragma omp taskwait
  }
  CHECK_EACH(most, ROUNDS, 2);
}

//! cpu-only = "it is a setting of the host's threads"
//! skip-on.remote = "it is a setting of the host's threads"
//! env.OMP_NUM_THREADS = "2"
CASE(a_brief_region_that_counts_its_threads_keeps_them) {
  int counts[ROUNDS] = {0};
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp target parallel nowait map(counts[round : 1])
    __atomic_store_n(&counts[round], omp_get_num_threads(), __ATOMIC_RELAXED);
#pragma omp taskwait
  }
  CHECK_EACH(counts, ROUNDS, 2);
}
