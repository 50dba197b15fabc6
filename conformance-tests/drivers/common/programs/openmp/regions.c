// No kernel runs on the double, so only data that regions leave alone is checked.
#include "cases.h"
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 1000 };

static int data[COUNT];

#pragma omp begin declare target
int state;
__attribute__((constructor)) void construct(void) { state = omp_get_device_num(); }
__attribute__((destructor)) void destroy(void) { state = 0; }
#pragma omp end declare target

static void scale(int device, int *values) {
  printf("scale is at regions.c:%d\n", __LINE__ + 1);
#pragma omp target teams distribute parallel for device(device) map(values[ : COUNT])
  for (int index = 0; index < COUNT; index++)
    values[index] *= 1 + state;
}

CASE(scale) { scale(omp_get_default_device(), data); }

CASE(present_data) {
#pragma omp target data map(data)
  {
    scale(0, data);
    mark("before");
    scale(0, data);
    mark("after");
  }
}

CASE(round_trip) {
  int sum = 0;
  data[1] = 7;
#pragma omp target enter data map(to : data)
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int index = 0; index < COUNT; index++)
    sum += data[0];
#pragma omp target update to(state)
  if (omp_get_num_devices() > 0 && omp_target_is_present(data, 0))
    data[1] = 0;
#pragma omp target exit data map(from : data)
  CHECK(data[1] == 7 && sum == 0);
}

CASE(nowait) {
  printf("the region is at regions.c:%d\n", __LINE__ + 1);
#pragma omp target map(data) nowait
  data[0] = 0;
#pragma omp taskwait
}

// One thread's mappings come and go, while another copies the same memory without mapping it.
CASE(copies_beside_mappings) {
  void *buffer = omp_target_alloc(sizeof data, 0);
#pragma omp parallel num_threads(3)
  for (int round = 0; round < 300; round++)
    if (omp_get_thread_num() == 0) {
#pragma omp target map(to : data)
      state = data[0];
    } else if (omp_get_thread_num() == 1) {
#pragma omp target firstprivate(data)
      state = data[state];
    } else {
      CHECK(!omp_target_memcpy(buffer, data, sizeof data, 0, 0, 0, omp_get_initial_device()));
    }
}

CASE(fork) {
  int status;
  scale(0, data);
  fflush(stdout);
  if (fork() == 0) {
    scale(0, data);
    exit(0);
  }
  CHECK(wait(&status) > 0 && status != 0);
  scale(0, data);
}

#include "costs.h"

int main(int count, char **arguments) {
  run_case(arguments);
  puts("done");
}
