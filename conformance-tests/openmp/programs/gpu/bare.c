// `ompx_bare` regions, which get exactly the grid and the shared memory that they ask for.
//! targets = "gpu"
//! bare = true
//! flags = ["-fopenmp-version=61"]
#include "device.h"
#include "gpu.h"

enum { TOO_MUCH = 1 << 20 };

#if defined(__NVPTX__) || defined(__AMDGCN__)
extern __attribute__((address_space(3))) int dynamic_shared[];
#pragma omp declare target enter(dynamic_shared)
#define DYNAMIC_SHARED ((int *)dynamic_shared)
#else
#define DYNAMIC_SHARED ((int *)(uintptr_t)dynamic_shared_bytes())
#endif

CASE(three_dimensions) {
  enum { THREADS = 2 * 3 * 5 * 7 * 4 * 6 };
  static int visits[THREADS + 1];
  Triple grid, block;
#pragma omp target teams ompx_bare num_teams(2, 3, 5) thread_limit(7, 4, 6) map(from : grid, block)
  {
    __atomic_fetch_add(&visits[thread_in_grid()], 1, __ATOMIC_RELAXED);
    if (thread_in_grid() == 0)
      grid = grid_size(), block = block_size();
  }
  CHECK_TRIPLE(grid, 2, 3, 5);
  CHECK_TRIPLE(block, 7, 4, 6);
  CHECK_EACH(visits, THREADS + 1, i < THREADS);
}

static void check_one_dimension(int teams, int threads) {
  Triple grid, block;
#pragma omp target teams ompx_bare num_teams(teams) thread_limit(threads) map(from : grid, block)
  if (thread_in_grid() == 0)
    grid = grid_size(), block = block_size();
  CHECK_TRIPLE(grid, teams, 1, 1);
  CHECK_TRIPLE(block, threads, 1, 1);
}

CASE(one_dimension) {
  check_one_dimension(1, 1);
  check_one_dimension(100000, 33);
  check_one_dimension(3, 1024);
}

//! env = { OMP_NUM_TEAMS = "2", OMP_TEAMS_THREAD_LIMIT = "8" }
CASE(the_variables_do_not_apply) { check_one_dimension(5, 64); }

//! status = 1
//! error = ["2048"]
CASE(a_block_beyond_the_hardware_is_refused) { check_one_dimension(1, 2048); }

int factor = 2;
#pragma omp declare target enter(factor)

CASE(scalars_attached_pointers_and_globals_arrive) {
  double values[64], offset = 0.5;
  struct { char tag; double *data; } holder = {3, values};
  short step = -2;
  FILL(values, 64, i);
  factor = 4;
#pragma omp target update to(factor)
#pragma omp target teams ompx_bare num_teams(2) thread_limit(32) map(holder, holder.data[0 : 64])
  holder.data[thread_in_grid()] = (holder.data[thread_in_grid()] + offset) * factor + holder.tag * step;
  CHECK_EACH(values, 64, 4 * i - 4);
  CHECK_EQ(holder.data, values);
}

// Each thread reads what another wrote, at the far end of the memory.
CASE(dynamic_shared_memory_is_shared_by_the_block) {
  for (int bytes = 256; bytes <= 1 << 16; bytes *= 16) {
    int read[128], granted;
#pragma omp target teams ompx_bare num_teams(2) thread_limit(64) ompx_dyn_cgroup_mem(bytes) \
    map(from : read, granted)
    {
      int *last = DYNAMIC_SHARED + bytes / sizeof(int) - 64;
      last[thread_in_block()] = thread_in_grid();
      WAIT_FOR_BLOCK();
      read[thread_in_grid()] = last[63 - thread_in_block()];
      granted = dynamic_shared_bytes();
    }
    CHECK_EQ(granted, bytes);
    CHECK_EACH(read, 128, i ^ 63);
  }
}

#define PRAGMA(text) _Pragma(#text)

// The shared memory that a kernel gets from the hardware.
#define GRANTED(how, bytes)                                                                              \
  ({                                                                                                     \
    int granted = -1;                                                                                    \
    PRAGMA(omp target teams ompx_bare num_teams(2) thread_limit(1) map(granted)                          \
               dyn_groupprivate(fallback(how) : bytes))                                                  \
    granted = dynamic_shared_bytes();                                                                    \
    granted;                                                                                             \
  })

CASE(groupprivate_memory_that_fits_needs_no_fallback) {
  CHECK_EQ(GRANTED(abort, 1024), 1024);
  CHECK_EQ(GRANTED(null, 2048), 2048);
  CHECK_EQ(GRANTED(default_mem, 4096), 4096);
}

//! skip.clang-22 = "its launch environment cannot tell a kernel of a fallback"
CASE(too_much_groupprivate_memory_falls_back_to_none) { CHECK_EQ(GRANTED(null, TOO_MUCH), 0); }

//! skip.clang-22 = "its launch environment cannot tell a kernel of a fallback"
CASE(too_much_groupprivate_memory_falls_back_to_global_memory) {
  CHECK_EQ(GRANTED(default_mem, TOO_MUCH), 0);
}

//! status = 1
//! error = ["1048576"]
CASE(too_much_groupprivate_memory_aborts) { (void)GRANTED(abort, TOO_MUCH); }
