// OpenACC launches of several shapes. The driver double runs no kernel, so the results are checked only on request.

#include "check.h"
#include <openacc.h>

#define N 64

int scale[2] = {3, 4};
#pragma acc declare copyin(scale)

int main(int argc, char **argv) {
  static int a[N], b[N];
  CHECK(acc_get_device_type() == acc_device_nvidia);
  for (int i = 0; i < N; i++)
    a[i] = i, b[i] = 1;
  int gangs = 4 + argc, step = 2;
#pragma acc data copy(a, b)
  {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      a[i] *= scale[0];
#pragma acc parallel loop gang worker vector num_gangs(gangs) num_workers(2) vector_length(64)
    for (int i = 0; i < N; i++)
      a[i] += step;
#pragma acc parallel loop gang worker
    for (int i = 0; i < N; i++)
      a[i] += 1;
#pragma acc parallel loop gang worker vector num_workers(4)
    for (int i = 0; i < N; i++)
      a[i] += 1;
#pragma acc parallel loop async(1)
    for (int i = 0; i < N; i++)
      b[i] += a[i];
#pragma acc parallel async(2) wait(1)
    b[0] = -1;
#pragma acc wait
  }
  if (!getenv("NO_KERNEL_RUNS"))
    for (int i = 0; i < N; i++)
      CHECK(a[i] == 3 * i + 4 && b[i] == (i ? a[i] + 1 : -1));
  puts("passed");
}
