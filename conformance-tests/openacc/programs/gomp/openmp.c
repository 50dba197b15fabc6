// OpenMP on the CPU device, whose memory and declared variables are its own.

#include "check.h"
#include <omp.h>

#pragma omp declare target
int total = 5;
static int *where = &total;
static int bump(int step) { return *where += step; }
#pragma omp end declare target

static void memory_is_separate(void) {
  int sent = 1, fresh = 0, seen = 0;
#pragma omp target map(to : sent) map(alloc : fresh) map(from : seen)
  seen = fresh, sent = 2;
  CHECK(sent == 1 && seen == (int)0xcdcdcdcd);

  int *a = omp_target_alloc(sizeof *a, 0), *b = omp_target_alloc(sizeof *b, 0), host = omp_get_initial_device();
  CHECK(!omp_target_memcpy(a, &sent, sizeof sent, 0, 0, 0, host));
  CHECK(!omp_target_memcpy(b, a, sizeof sent, 0, 0, 0, 0));
  CHECK(!omp_target_memcpy(&seen, b, sizeof sent, 0, 0, host, 0) && seen == 1);
  omp_target_free(a, 0);
  omp_target_free(b, 0);
}

static void each_device_has_its_variables(void) {
  CHECK(omp_get_num_devices() == 4);
  for (int device = 0; device < 4; device++) {
    int number = -1, is_host = -1;
#pragma omp target device(device) map(from : number, is_host)
    number = omp_get_device_num(), is_host = omp_is_initial_device(), bump(device + 1);
    CHECK(number == device && !is_host && total == 5);
  }
#pragma omp target update from(total) device(2)
  CHECK(total == 8);
#pragma omp target update to(total) device(0)
#pragma omp target device(0)
  bump(100);
#pragma omp target update from(total) device(0)
  CHECK(total == 108);
}

static void a_region_starts_outside_every_team(void) {
  int limit = omp_get_thread_limit();
#pragma omp parallel num_threads(2)
  {
    int level = -1, threads = 0;
#pragma omp target map(from : level)
    level = omp_get_level();
#pragma omp target teams num_teams(1) thread_limit(3) map(tofrom : threads)
#pragma omp parallel num_threads(3) reduction(+ : threads)
    threads++;
    CHECK(level == 0 && threads == 3 && omp_get_level() == 1);
  }
  CHECK(omp_get_thread_limit() == limit);
}

int main(void) {
  memory_is_separate();
  each_device_has_its_variables();
  a_region_starts_outside_every_team();
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(tofrom : sum) nowait
  for (int i = 0; i < 1000; i++)
    sum += i;
#pragma omp taskwait
  CHECK(sum == 499500);
  puts("passed");
}
