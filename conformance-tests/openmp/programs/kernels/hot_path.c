// What a construct may cost once it is warm, counted rather than timed.
//! cpu-only = "the count would take in the driver's allocations"
#include "device.h"

#include <errno.h>

extern void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
extern void *__libc_memalign(size_t, size_t);

static _Thread_local int allocations;

void *malloc(size_t size) { return allocations++, __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return allocations++, __libc_calloc(count, size); }
void *realloc(void *block, size_t size) { return allocations++, __libc_realloc(block, size); }
int posix_memalign(void **block, size_t alignment, size_t size) {
  return allocations++, (*block = __libc_memalign(alignment, size)) ? 0 : ENOMEM;
}

enum { WARM_UP = 4, ROUNDS = 100 };

static int grid[64], halo[8], plane[16][16];

static void check_no_allocation(void (*step)(void)) {
  for (int i = 0; i < WARM_UP; i++)
    step();
  // Starting the device did allocate, so the count does see the runtime.
  CHECK(allocations > 0);
  allocations = 0;
  for (int i = 0; i < ROUNDS; i++)
    step();
  CHECK_EQ(allocations, 0);
}

static void launch_nothing(void) {
#pragma omp target
  {}
}

CASE(empty_launches_allocate_nothing) { check_no_allocation(launch_nothing); }

static void update_and_launch(void) {
  int *values = grid, amount = 1;
#pragma omp target update to(halo)
#pragma omp target map(values[0 : 64])
  values[0] += amount + halo[0];
}

CASE(launches_and_updates_of_present_data_allocate_nothing) {
#pragma omp target data map(grid, halo)
  check_no_allocation(update_and_launch);
  CHECK_EQ(grid[0], WARM_UP + ROUNDS);
}

static struct { int steps, unmapped[8], *values; } model = {.values = grid};

static void launch_with_members(void) {
#pragma omp target map(model.steps, model.values, model.values[0 : 64])
  model.steps++, model.values[0]++;
}

CASE(launches_with_present_members_allocate_nothing) {
#pragma omp target data map(model.steps, model.values, model.values[0 : 64])
  check_no_allocation(launch_with_members);
  CHECK_EQ(model.steps + grid[0], 2 * (WARM_UP + ROUNDS));
}

static void launch_with_fresh_maps(void) {
#pragma omp target map(grid) map(to : halo)
  grid[0] += 1 + halo[0];
}

//! skip-on.remote = "its copies are queued for a peer"
CASE(launches_with_small_fresh_maps_allocate_nothing) {
  check_no_allocation(launch_with_fresh_maps);
  CHECK_EQ(grid[0], WARM_UP + ROUNDS);
}

static void launch_with_privates(void) {
#pragma omp target firstprivate(halo)
  grid[0] += ++halo[0];
}

//! skip-on.remote = "its copies are queued for a peer"
CASE(launches_with_private_data_allocate_nothing) {
#pragma omp target data map(grid)
  check_no_allocation(launch_with_privates);
  CHECK_EQ(grid[0], WARM_UP + ROUNDS);
}

static void enter_and_exit(void) {
#pragma omp target enter data map(to : grid)
#pragma omp target exit data map(from : grid)
}

CASE(data_constructs_allocate_nothing) { check_no_allocation(enter_and_exit); }

static void update_a_column(void) {
#pragma omp target update to(plane[0 : 16][1 : 1])
}

//! skip-on.remote = "its copies are queued for a peer"
CASE(strided_updates_allocate_nothing) {
#pragma omp target data map(plane)
  check_no_allocation(update_a_column);
}

static void use_device_memory(void) {
  void *block = omp_target_alloc(sizeof grid, DEVICE);
  CHECK_EQ(omp_target_memcpy(block, grid, sizeof grid, 0, 0, DEVICE, HOST), 0);
  omp_target_free(block, DEVICE);
}

CASE(device_memory_routines_allocate_nothing) { check_no_allocation(use_device_memory); }

typedef struct { int length, *values; } row_t;
#pragma omp declare mapper(row_t row) map(row, row.values[0 : row.length])

enum { ROWS = 1024 };
static int cells[ROWS][4];
static row_t rows[ROWS];

static int allocations_of_a_deep_copy(void) {
  for (int i = 0; i < WARM_UP; i++) {
    allocations = 0;
#pragma omp target map(rows)
    rows[ROWS - 1].values[0]++;
  }
  return allocations;
}

// Its lists double as they grow, and the table makes one for some dozens of mappings.
//! skip-on.remote = "its copies are queued for a peer"
CASE(a_deep_copy_allocates_for_its_lists_but_not_for_each_struct) {
  for (int i = 0; i < ROWS; i++)
    rows[i] = (row_t){4, cells[i]};
  CHECK(allocations_of_a_deep_copy() <= ROWS / 7);
#pragma omp target data map(rows)
  CHECK(allocations_of_a_deep_copy() <= 16);
  CHECK_EQ(cells[ROWS - 1][0], 2 * WARM_UP);
}
