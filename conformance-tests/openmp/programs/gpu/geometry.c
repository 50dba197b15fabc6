// Teams and threads as a kernel sees them, in each execution mode.
//! targets = "gpu"
#include "device.h"
#include "gpu.h"

typedef struct {
  int teams, threads, hardware_threads;
} Shape;

#pragma omp begin declare target
static Shape look(void) { return (Shape){omp_get_num_teams(), omp_get_num_threads(), block_size().x}; }

// A call that the optimiser cannot see through keeps a kernel in generic mode.
static void nothing(void) {}
void (*volatile opaque)(void) = nothing;
#pragma omp end declare target

#define CHECK_SHAPE(shape, expected_teams, expected_threads, expected_hardware_threads)                  \
  do {                                                                                                   \
    Shape seen = shape;                                                                                  \
    CHECK_EQ(seen.teams, expected_teams);                                                                \
    CHECK_EQ(seen.threads, expected_threads);                                                            \
    CHECK_EQ(seen.hardware_threads, expected_hardware_threads);                                          \
  } while (0)

// Runs the loop that follows over `visits`, and checks that it reached each of `count` elements once.
#define VISITING(count)                                                                                  \
  for (int *visits = calloc((count) + 1, sizeof(int)); visits; visits = check_visits(visits, count))

static int *check_visits(int *visits, int count) {
  CHECK_EACH(visits, count + 1, i < count);
  free(visits);
  return NULL;
}

static Shape spmd_loop(int trips) {
  Shape shape = {0};
  VISITING(trips) {
#pragma omp target teams distribute parallel for map(shape, visits[0 : trips + 1])
    for (int i = 0; i < trips; i++) {
      __atomic_fetch_add(&visits[i], 1, __ATOMIC_RELAXED);
      if (i == 0)
        shape = look();
    }
  }
  return shape;
}

static Shape spmd_loop_with(int teams, int threads, int trips) {
  Shape shape = {0};
  VISITING(trips) {
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(threads) \
    map(shape, visits[0 : trips + 1])
    for (int i = 0; i < trips; i++) {
      __atomic_fetch_add(&visits[i], 1, __ATOMIC_RELAXED);
      if (i == 0)
        shape = look();
    }
  }
  return shape;
}

enum { COLUMNS = 5 };

static Shape generic_rows(int rows, int threads) {
  Shape shape = {0};
  VISITING(rows * COLUMNS) {
#pragma omp target teams distribute thread_limit(threads) map(shape, visits[0 : rows * COLUMNS + 1])
    for (int row = 0; row < rows; row++) {
      opaque();
#pragma omp parallel for
      for (int i = row * COLUMNS; i < (row + 1) * COLUMNS; i++) {
        __atomic_fetch_add(&visits[i], 1, __ATOMIC_RELAXED);
        if (i == 0)
          shape = look();
      }
    }
  }
  return shape;
}

// The optimiser makes this generic kernel an SPMD one.
static Shape generic_spmd_rows(int rows, int threads) {
  Shape shape = {0};
  VISITING(rows * COLUMNS) {
#pragma omp target teams distribute thread_limit(threads) map(shape, visits[0 : rows * COLUMNS + 1])
    for (int row = 0; row < rows; row++) {
#pragma omp parallel for
      for (int i = row * COLUMNS; i < (row + 1) * COLUMNS; i++) {
        __atomic_fetch_add(&visits[i], 1, __ATOMIC_RELAXED);
        if (i == 0)
          shape = look();
      }
    }
  }
  return shape;
}

// Around a warp, a default team, the default number of teams, and their products.
static const int AWKWARD[] = {0,    1,    2,    31,     32,     33,     63,     65,     127,    128, 129, 257,
                              3199, 3200, 3201, 102399, 102400, 102401, 409599, 409600, 409601};
enum { AWKWARD_COUNTS = sizeof AWKWARD / sizeof *AWKWARD, HIGH = 3000017 };

CASE(spmd_runs_each_iteration_once) {
  for (int i = 0; i < AWKWARD_COUNTS; i++) {
    spmd_loop(AWKWARD[i]);
    spmd_loop_with(7, 33, AWKWARD[i]);
  }
}

CASE(generic_runs_each_iteration_once) {
  for (int i = 0; i < AWKWARD_COUNTS; i++)
    generic_rows(AWKWARD[i], 2 * WARP);
}

CASE(generic_spmd_runs_each_iteration_once) {
  for (int i = 0; i < AWKWARD_COUNTS; i++)
    generic_spmd_rows(AWKWARD[i], 2 * WARP);
}

CASE(spmd_gets_what_its_clauses_ask_for) {
  const int teams[] = {1, 7, 5000}, threads[] = {1, 32, 100, 256};
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 4; j++)
      CHECK_SHAPE(spmd_loop_with(teams[i], threads[j], 1000), teams[i], threads[j], threads[j]);
}

CASE(a_thread_limit_beyond_the_hardware_is_lowered) {
  Shape shape = spmd_loop_with(2, 100000, 5000);
  CHECK(shape.teams == 2 && shape.threads > 128 && shape.threads <= 1024);
}

CASE(generic_gets_a_team_for_each_row_and_a_warp_for_its_main_thread) {
  CHECK_SHAPE(generic_rows(37, 2 * WARP), 37, 2 * WARP, 3 * WARP);
}

CASE(generic_spmd_gets_a_team_for_each_row_and_no_extra_warp) {
  CHECK_SHAPE(generic_spmd_rows(37, 2 * WARP), 37, 2 * WARP, 2 * WARP);
}

CASE(a_region_without_teams_has_one) {
  Shape shape;
#pragma omp target map(from : shape)
  shape = look();
  CHECK(shape.teams == 1 && shape.threads == 1);
}

//! env.OMP_NUM_TEAMS = "7"
CASE(the_variable_limits_the_teams) {
  CHECK_EQ(spmd_loop(100000).teams, 7);
  CHECK_EQ(generic_rows(100, 2 * WARP).teams, 7);
  CHECK_EQ(spmd_loop_with(3, 32, 1000).teams, 3);
}

//! env.OMP_TEAMS_THREAD_LIMIT = "48"
CASE(the_variable_limits_the_threads) {
  CHECK_EQ(spmd_loop(HIGH).threads, 48);
  CHECK_EQ(spmd_loop_with(3, 256, 1000).threads, 48);
  CHECK_EQ(spmd_loop_with(3, 16, 1000).threads, 16);
}

// It is short even for a GPU of a few compute units.
CASE(a_short_loop_is_spread_over_small_teams) { CHECK_SHAPE(spmd_loop(100), 4, 32, 32); }

//! env.LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT = "8"
CASE(a_short_loop_may_have_smaller_teams_still) { CHECK_SHAPE(spmd_loop(100), 13, 8, 8); }

CASE(a_long_loop_reuses_its_teams) {
  Shape shape = spmd_loop(HIGH);
  CHECK(shape.teams > 1 && shape.teams * shape.threads < HIGH / 2);
}

//! env.LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT = "false"
CASE(a_long_loop_may_have_a_thread_for_each_iteration) {
  Shape shape = spmd_loop(HIGH);
  CHECK_EQ(shape.teams, (HIGH + shape.threads - 1) / shape.threads);
}
