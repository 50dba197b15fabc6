// `ompx_bare` regions, in three dimensions.
//! bare = true
//! skip.clang-23 = "its kernels take other arguments than those of clang 22, which LLVM 22 runs"
//! flags = ["-g0", "-no-pie"]
#include "device.h"

long counter = 5;
#pragma omp declare target enter(counter)

#ifdef ON_AMDGPU
// A packet counts work-items in 32 bits, and a group has 64 KiB.
const long TEAMS_BELOW = 1L << 22, BYTES_BELOW = 65536;
#else
const long TEAMS_BELOW = 1L << 31, BYTES_BELOW = 200000;
#endif

static void launch(long x, long y, long z, long threads, long bytes) {
#pragma omp target teams ompx_bare num_teams(x, y, z) thread_limit(threads, z, y) ompx_dyn_cgroup_mem(bytes)
  counter = x;
#pragma omp target teams ompx_bare num_teams(x) thread_limit(threads)
  counter = y;
}

static void launch_many(void) {
  for (long x = 1; x < TEAMS_BELOW; x = x * 40 + 1)
    for (long y = 1; y <= 3; y++)
      launch(x, y, 4 - y, 1 + x % 251, 0);
}

CASE(grids) { launch_many(); }

//! env = { OMP_NUM_TEAMS = "2", OMP_TEAMS_THREAD_LIMIT = "8" }
CASE(grids_ignore_the_variables) { launch_many(); }

CASE(teams_of_whole_and_broken_warps) {
  for (long threads = 32; threads <= 1024; threads += 32)
    launch(3, 1, 1, threads - 1, threads * 8), launch(threads, 1, 1, threads, 0);
}

CASE(shared_memory) {
  for (long bytes = 1; bytes < BYTES_BELOW; bytes *= 7)
    launch(2, 1, 1, 64, bytes);
}

// The first device only: at exit, LLVM 22 unloads the second one's module under a context that the double refuses.
CASE(data) {
  static struct Node { long label, value; struct Node *next; } last = {0x1abe11edL << 32 | 3}, first;
  first = last, first.next = &last;
  for (long round = 0; round < 6; round++) {
    double real = 0.5 * round;
    counter = first.value = round, last.value = -round;
#pragma omp target update to(counter)
#pragma omp target teams ompx_bare num_teams(2) thread_limit(32) map(first, first.next[0 : 1])
    first.next->value = counter * real;
  }
}
