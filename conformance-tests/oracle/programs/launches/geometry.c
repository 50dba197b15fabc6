// Every kind of region, over trip counts, clauses and the variables that shape a launch.
//! flags = ["-g0"]
#include "device.h"

#pragma omp begin declare target
long sink[2];

// A call that the optimiser cannot see through keeps a kernel in generic mode.
static void nothing(void) {}
void (*volatile opaque)(void) = nothing;
#pragma omp end declare target

#define PRAGMA(text) _Pragma(#text)

#define IN_EACH_MODE(trips, ...)                                                                         \
  PRAGMA(omp target teams distribute parallel for __VA_ARGS__)                                           \
  for (long i = 0; i < (trips); i++)                                                                     \
    sink[i % 2] = i;                                                                                     \
  PRAGMA(omp target teams distribute __VA_ARGS__)                                                        \
  for (long i = 0; i < (trips); i++) {                                                                   \
    PRAGMA(omp parallel)                                                                                 \
    sink[i % 2] = i;                                                                                     \
  }                                                                                                      \
  PRAGMA(omp target teams distribute __VA_ARGS__)                                                        \
  for (long i = 0; i < (trips); i++) {                                                                   \
    opaque();                                                                                            \
    PRAGMA(omp parallel)                                                                                 \
    sink[i % 2] = i;                                                                                     \
  }

static void loops(long trips) { IN_EACH_MODE(trips) }
static void loops_with(long teams, long threads, long trips) {
  IN_EACH_MODE(trips, num_teams(teams) thread_limit(threads))
}
static void loops_with_threads(long threads, long trips) { IN_EACH_MODE(trips, thread_limit(threads)) }

#define EACH(variable, ...)                                                                              \
  for (long all_[] = {__VA_ARGS__}, *at_ = all_, variable;                                               \
       at_ < all_ + sizeof all_ / sizeof *all_ && (variable = *at_, true); at_++)

CASE(trip_counts) {
  EACH(trips, 0, 1, 31, 32, 33, 127, 129, 1000, 3199, 3200, 3201, 102399, 102400, 102401, 204800, 204801,
       409599, 409600, 409601, 1L << 31, (1L << 32) + 5, 1L << 40)
    loops(trips);
}

CASE(teams_and_threads) {
  EACH(teams, 1, 7, 3201, 100000)
    EACH(threads, 1, 33, 128, 992, 1024, 5000)
      loops_with(teams, threads, 1000);
}

CASE(threads_alone) {
  EACH(threads, 1, 20, 64, 200, 1024)
    EACH(trips, 5, 1000, 150000, 10000000)
      loops_with_threads(threads, trips);
}

CASE(constant_clauses) {
  IN_EACH_MODE(1000, num_teams(5) thread_limit(64))
  IN_EACH_MODE(1000000, thread_limit(256))
}

static void regions_without_loops(long count) {
#pragma omp target
  sink[0] = count;
#pragma omp target
  opaque();
#pragma omp target teams
  opaque();
#pragma omp target parallel
  sink[0] = count;
#pragma omp target parallel for num_threads(count)
  for (long i = 0; i < 1000; i++)
    sink[i % 2] = i;
#pragma omp target teams ompx_bare num_teams(count) thread_limit(count + 1)
  sink[0] = count;
}

CASE(regions_with_no_league_of_loops) { EACH(count, 1, 40, 300) regions_without_loops(count); }

static void a_sample(void) {
  EACH(trips, 100, 20000, 150000, 5000000) loops(trips);
  loops_with(3, 16, 1000);
  loops_with(500, 256, 1000);
}

//! env.OMP_NUM_TEAMS = "7"
CASE(few_teams) { a_sample(); }

//! env.OMP_NUM_TEAMS = "10000"
CASE(many_teams) { a_sample(); }

//! env.OMP_TEAMS_THREAD_LIMIT = "48"
CASE(few_threads) { a_sample(); }

//! env = { OMP_TEAMS_THREAD_LIMIT = "512", OMP_NUM_TEAMS = "100" }
CASE(many_threads) { a_sample(); }

//! env.LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT = "4"
CASE(small_teams_for_short_loops) { a_sample(); }

//! env.LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT = "500"
CASE(large_teams_for_short_loops) { a_sample(); }

//! env.LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT = "false"
CASE(no_reuse_of_teams) { a_sample(); }

//! env.LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT = "false"
CASE(more_teams_than_a_grid_holds) { EACH(trips, (1L << 31) + 5, (1L << 32) + 5, (1L << 40) + 640) loops(trips); }

CASE(other_ways_to_bound_threads) {
  EACH(count, 16, 200) {
#pragma omp target thread_limit(count)
    opaque();
#pragma omp target teams distribute parallel for num_threads(count) thread_limit(100)
    for (long i = 0; i < 100000; i++)
      sink[i % 2] = i;
#pragma omp target teams loop num_teams(count) ompx_attribute(__attribute__((launch_bounds(64))))
    for (long i = 0; i < 100000; i++)
      sink[i % 2] = i;
  }
}

static void with_shared_memory(void) {
  EACH(bytes, 0, 8, 1000, 40000) {
#pragma omp target teams num_teams(2) ompx_dyn_cgroup_mem(bytes)
    sink[0] = bytes;
#pragma omp target teams num_teams(2) ompx_dyn_cgroup_mem(bytes)
    sink[0] = *(volatile long *)llvm_omp_target_dynamic_shared_alloc();
  }
}

CASE(shared_memory_by_clause) { with_shared_memory(); }

//! env.LIBOMPTARGET_SHARED_MEMORY_SIZE = "512"
CASE(shared_memory_by_variable) { with_shared_memory(); }
