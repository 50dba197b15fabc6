// Dynamic shared memory for ordinary regions.
//! targets = "gpu"
#include "device.h"
#include "gpu.h"

enum { TEAMS = 3, THREADS = 64 };

#pragma omp begin declare target
// Gives what the opposite thread wrote at the far end of the team's memory.
static int swap_through(int bytes) {
  int *last = (int *)llvm_omp_target_dynamic_shared_alloc() + bytes / sizeof(int) - THREADS;
  last[omp_get_thread_num()] = omp_get_team_num() * THREADS + omp_get_thread_num();
#pragma omp barrier
  return last[THREADS - 1 - omp_get_thread_num()];
}
#pragma omp end declare target

static void check_granted(int asked, int expected) {
  int read[TEAMS * THREADS] = {0}, granted = -1;
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) ompx_dyn_cgroup_mem(asked) map(read, granted)
#pragma omp parallel num_threads(THREADS)
  {
    granted = dynamic_shared_bytes();
    if (dynamic_shared_bytes() >= expected)
      read[omp_get_team_num() * THREADS + omp_get_thread_num()] = swap_through(expected);
  }
  CHECK_EQ(granted, expected);
  CHECK_EACH(read, TEAMS * THREADS, i ^ (THREADS - 1));
}

CASE(the_clause_sets_the_size) {
  check_granted(256, 256);
  check_granted(16 << 10, 16 << 10);
}

// On NVIDIA's GPUs a kernel must opt in to more than 48 KiB.
CASE(a_large_size_and_then_a_small_one) {
  check_granted(AMPLE_SHARED_BYTES - 4096, AMPLE_SHARED_BYTES - 4096);
  check_granted(256, 256);
  check_granted(AMPLE_SHARED_BYTES - 2048, AMPLE_SHARED_BYTES - 2048);
}

//! env.LIBOMPTARGET_SHARED_MEMORY_SIZE = "4096"
CASE(the_variable_sets_the_least_size) {
  check_granted(0, 4096);
  check_granted(256, 4096);
  check_granted(8192, 8192);
}

//! status = 1
//! error = ["1048576"]
CASE(more_than_the_hardware_has_is_refused) { check_granted(1 << 20, 256); }
