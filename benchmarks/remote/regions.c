// OpenMP regions and copies on the first peer's CPU device, which the caller has made device 0.
#include "timing.h"
#include <omp.h>
#include <unistd.h>

enum { NUMBERS = SMALL_MAP / sizeof(long), BATCH = 64 };

static long a[NUMBERS], b[NUMBERS], sum[NUMBERS], results[BATCH], batches;
static char *source, *copy, *on_device;

static void empty_region(void) {
#pragma omp target
  {}
}

static void small_maps(void) {
  a[0]++;
#pragma omp target map(to : a, b) map(from : sum)
  for (int i = 0; i < NUMBERS; i++)
    sum[i] = a[i] + b[i];
}

static void nowait_batch(void) {
  long batch = ++batches;
  for (int i = 0; i < BATCH; i++) {
    long *result = &results[i];
#pragma omp target nowait map(from : result[0 : 1])
    *result = batch + i;
  }
#pragma omp taskwait
}

static void copy_to(void) {
  expect(!omp_target_memcpy(on_device, source, LARGE_COPY, 0, 0, 0, omp_get_initial_device()), "copy_to");
}

static void copy_from(void) {
  expect(!omp_target_memcpy(copy, on_device, LARGE_COPY, 0, 0, omp_get_initial_device(), 0), "copy_from");
}

int main(void) {
  pid_t device_process = 0;
#pragma omp target map(from : device_process)
  device_process = getpid();
  expect(device_process != getpid(), "device 0 is in another process");
  if (is_start_only())
    return 0;

  measure("empty_region", empty_region, 1);
  b[0] = 7;
  measure("small_maps", small_maps, 1);
  expect(sum[0] == a[0] + 7, "small_maps");

  source = filled(1), copy = filled(0), on_device = omp_target_alloc(LARGE_COPY, 0);
  measure("copy_to", copy_to, 1);
  measure("copy_from", copy_from, 1);
  expect(holds_only(copy, 1), "the copy came back");

  // Last, since libomp's helper threads keep spinning afterwards.
  measure("nowait_region", nowait_batch, BATCH);
  expect(results[BATCH - 1] == batches + BATCH - 1, "nowait_region");
}
