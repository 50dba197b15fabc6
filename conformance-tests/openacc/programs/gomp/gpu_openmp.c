// OpenMP launches of several shapes. The driver double runs no kernel, so the results are checked only on request.

#include "check.h"
#include <omp.h>

#define N 64

#pragma omp declare target
int scale = 1;
#pragma omp end declare target

int main(void) {
  static int a[N];
  int number = -1, last = omp_get_num_devices() - 1;
  double tick = 0;
  CHECK(last >= 0);
  omp_set_default_device(last);
  for (int i = 0; i < N; i++)
    a[i] = i;
  scale = 3;
#pragma omp target update to(scale)
#pragma omp target data map(tofrom : a)
  {
#pragma omp target map(tofrom : number, tick)
    number = omp_get_device_num(), tick = omp_get_wtick();
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(2)
    for (int i = 0; i < N; i++)
      a[i] *= scale;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(100)
    for (int i = 0; i < N; i++)
      a[i] += 1;
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++)
      a[i] += 1;
  }
  if (!getenv("NO_KERNEL_RUNS")) {
    CHECK(number == last && tick > 0);
    for (int i = 0; i < N; i++)
      CHECK(a[i] == 3 * i + 2);
  }
  puts("passed");
}
