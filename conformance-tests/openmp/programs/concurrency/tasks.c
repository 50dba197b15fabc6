// `nowait` and `depend`.
#include "device.h"

enum { COUNT = 1000 };

static int values[COUNT];

CASE(taskwait_waits_for_every_region) {
  for (int i = 0; i < 200; i++) {
#pragma omp target nowait map(from : values[i : 1]) device(NTH_DEVICE(i % 2))
    values[i] = i + 1;
  }
#pragma omp taskwait
  CHECK_EACH(values, 200, i + 1);
  CHECK(!omp_target_is_present(&values[0], 0) && !omp_target_is_present(&values[1], SECOND));
}

CASE(dependences_order_regions_and_host_tasks) {
  unsigned hash = 1, expected = 1;
#pragma omp parallel num_threads(2)
#pragma omp single
  for (unsigned step = 0; step < 50; step++) {
#pragma omp target nowait depend(inout : hash) map(hash) device(NTH_DEVICE(step % 2))
    hash = hash * 31 + step;
#pragma omp task depend(inout : hash) shared(hash)
    hash ^= step;
    expected = (expected * 31 + step) ^ step;
  }
  CHECK_EQ(hash, expected);
}

CASE(a_pipeline_of_data_constructs) {
  FILL(values, COUNT, i);
#pragma omp target enter data map(alloc : values) nowait depend(out : values)
#pragma omp target update to(values) nowait depend(inout : values)
#pragma omp target nowait depend(inout : values)
  FILL(values, COUNT, values[i] * 2);
#pragma omp target update from(values) nowait depend(inout : values)
#pragma omp task depend(inout : values)
  CHECK_EACH(values, COUNT, 2 * i);
#pragma omp target nowait depend(inout : values)
  FILL(values, COUNT, values[i] + 1);
#pragma omp target exit data map(from : values) nowait depend(inout : values)
#pragma omp taskwait
  CHECK_EACH(values, COUNT, 2 * i + 1);
  CHECK(!is_present(values));
}

CASE(a_region_without_nowait_waits_for_its_dependences) {
  int left = 0, right = 0, sum;
#pragma omp target nowait depend(out : left) map(from : left)
  left = 1;
#pragma omp target nowait depend(out : right) map(from : right)
  right = 2;
#pragma omp target depend(in : left, right) map(to : left, right) map(from : sum)
  sum = left + right;
  CHECK_EQ(sum, 3);
}

CASE(regions_in_flight_have_their_own_firstprivate_copies) {
  int source[64] = {0};
  for (int task = 0; task < 50; task++) {
#pragma omp target nowait firstprivate(source) map(from : values[task : 1])
    values[task] = source[63] += task;
  }
#pragma omp taskwait
  CHECK_EACH(values, 50, i);
}

CASE(regions_in_flight_share_their_input) {
  static int sums[64];
  FILL(values, COUNT, i);
#pragma omp taskgroup
  for (int task = 0; task < 64; task++) {
#pragma omp target nowait map(to : values) map(sums[task : 1])
    for (int i = 0; i < COUNT; i++)
      sums[task] += values[i];
  }
  CHECK_EACH(sums, 64, COUNT * (COUNT - 1) / 2);
  CHECK(!is_present(values));
}

CASE(attached_pointers_are_restored_before_dependents_run) {
  struct { int *data; int sum; } holder = {values, 0};
  FILL(values, COUNT, 1);
#pragma omp target nowait map(holder, holder.data[0 : COUNT]) depend(out : holder)
  for (int i = 0; i < COUNT; i++)
    holder.sum += holder.data[i];
#pragma omp taskwait depend(in : holder)
  CHECK_EQ(holder.sum, COUNT);
  CHECK_EQ(holder.data, values);
}

CASE(a_deferred_region_may_have_teams) {
  int sums[4] = {0};
  for (int task = 0; task < 4; task++) {
#pragma omp target teams distribute parallel for num_teams(2) nowait map(sums[task : 1])
    for (int i = 0; i < COUNT; i++)
#pragma omp atomic
      sums[task]++;
  }
#pragma omp taskwait
  CHECK_EACH(sums, 4, COUNT);
}

static void launch_from_every_thread(void) {
#pragma omp parallel for num_threads(4)
  for (int i = 0; i < 100; i++) {
#pragma omp target nowait map(from : values[i : 1])
    values[i] = i + 1;
  }
  CHECK_EACH(values, 100, i + 1);
}

CASE(a_barrier_waits_for_the_regions_of_every_thread) { launch_from_every_thread(); }

//! env.LIBOMP_USE_HIDDEN_HELPER_TASK = "0"
CASE(nowait_works_without_helper_threads) {
  launch_from_every_thread();
#pragma omp target nowait map(values[0 : 1])
  values[0] = -1;
#pragma omp taskwait
  CHECK_EQ(values[0], -1);
}
