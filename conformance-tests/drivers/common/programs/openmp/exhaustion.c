// A construct that runs out of device memory ends the program. An exit handler then finds the table as it was, and runs
// the construct again. The case's one argument says which of the construct's allocations fails; 0 is none.
#define _GNU_SOURCE
#include "cases.h"
#include <omp.h>

// These two stand between libomptarget and liboffload.

static int countdown;
// Every allocation fails, until this many are freed.
static int shortfall;
static long live_allocations;

const void *olMemAllocAligned(void *context, void *device, int kind, size_t size, size_t alignment, void **out) {
  __typeof__(olMemAllocAligned) *real = dlsym(RTLD_NEXT, __func__);
  const void *error = real(context, device, kind, --countdown == 0 || shortfall ? 1UL << 60 : size, alignment, out);
  live_allocations += !error;
  return error;
}

const void *olMemFree(void *context, void *address) {
  __typeof__(olMemFree) *real = dlsym(RTLD_NEXT, __func__);
  const void *error = real(context, address);
  CHECK(!error);
  live_allocations--, shortfall -= shortfall > 0;
  return error;
}

typedef struct {
  int count, *values;
} row_t;
#pragma omp declare mapper(row_t row) map(row, row.values[ : row.count])

// The sizes differ, so that each needs memory from the driver.
static int held[100], whole[200], result[300], pointee[400], first_row[500], second_row[600];
static struct {
  int first, unmapped[700], last;
} members;
static struct {
  int *values;
} holder = {pointee};
static row_t rows[2] = {{500, first_row}, {600, second_row}};

static int sum, kernels_run;

#define MAPS(type) map(type : rows[ : 2]) map(type : held, whole, members.first, members.last, holder.values[ : 400])

static void region(void) {
  int large_private[900] = {1}, small_private[3] = {2};
#pragma omp target teams distribute parallel for MAPS(tofrom) map(from : result) firstprivate(large_private, small_private) \
    reduction(+ : sum)
  for (int index = 0; index < 1; index++) {
    result[0] = 0;
    sum += held[0] + whole[0] + members.last + holder.values[0] + rows[1].values[0] + large_private[0] + small_private[0];
  }
}

static void data_directives(void) {
#pragma omp target enter data MAPS(to)
#pragma omp target exit data MAPS(from)
}

static void (*construct)(void);
static int has_returned;

static void check_table(void) {
  const void *absent[] = {whole, result, &members.first, &members.last, &holder, pointee, rows, first_row, second_row, &sum};
  for (size_t index = 0; index < sizeof absent / sizeof *absent; index++)
    CHECK(!omp_target_is_present(absent[index], 0));
  CHECK(omp_target_is_present(held, 0));
  CHECK(whole[0] == 8 && members.last == 16 && pointee[0] == 32 && second_row[0] == 64);
  CHECK(holder.values == pointee && rows[0].values == first_row && rows[1].values == second_row);
}

static void recover(void) {
  check_table();
  CHECK(has_returned || (result[0] == 7 && sum == 0));
  countdown = sum = 0;
  construct();
  check_table();
  CHECK(sum == (construct == region && kernels_run ? 127 : 0));
  // It has the one reference that it had, and so comes back now.
  held[0] = 0;
#pragma omp target exit data map(from : held)
  CHECK(held[0] == 4 && !omp_target_is_present(held, 0));
  printf("recovered, with %ld allocations kept\n", live_allocations);
}

static void exhaust(void (*chosen)(void)) {
  held[0] = 4, whole[0] = 8, members.last = 16, pointee[0] = 32, second_row[0] = 64, result[0] = 7;
  kernels_run = getenv("KERNELS_RUN") != NULL;
#pragma omp target enter data map(to : held)
  construct = chosen;
  atexit(recover);
  countdown = atoi(files[0]);
  mark("before");
  construct();
  mark("after");
  has_returned = 1;
}

CASE(region) { exhaust(region); }
CASE(data_directives) { exhaust(data_directives); }

// Gives the number of allocations that it takes from the region's spares.
static long spares_freed_by(void (*action)(void)) {
  region();
  long before = live_allocations;
  action();
  return before - live_allocations;
}

static void allocate_when_short(void) {
  shortfall = 1;
  void *block = omp_target_alloc(1, 0);
  CHECK(block);
  omp_target_free(block, 0);
}

static void map_when_short(void) {
  static char large[1 << 20];
  shortfall = 1;
#pragma omp target data map(alloc : large)
  CHECK(omp_target_is_present(large, 0));
}

// Its data is present, so it allocates only for its launch, which needs more than `region` did.
static void reduce_when_short(void) {
  static int totals[64];
#pragma omp target enter data map(to : totals)
  // One is the last launch's memory.
  shortfall = 2;
#pragma omp target teams distribute parallel for reduction(+ : totals)
  for (int index = 0; index < 64; index++)
    totals[index]++;
#pragma omp target exit data map(delete : totals)
}

static void pause_softly(void) { CHECK(!omp_pause_resource(omp_pause_soft, 0)); }

CASE(spares_give_way) {
  enum { MAPPED = 9 };
  CHECK(spares_freed_by(region) == 0);
  CHECK(spares_freed_by(allocate_when_short) >= MAPPED);
  CHECK(spares_freed_by(pause_softly) >= MAPPED);
  CHECK(getenv("KERNELS_RUN") || spares_freed_by(map_when_short) >= MAPPED);
  CHECK(getenv("KERNELS_RUN") || spares_freed_by(reduce_when_short) >= MAPPED);
}

int main(int count, char **arguments) { run_case(arguments); }
