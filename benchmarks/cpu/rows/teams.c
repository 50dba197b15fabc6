// Kernels that call libomp, as most do. Much of their time is libomp's.
#include "../rows.h"

enum { LENGTH = 1024 };

static void expect_all(const double *x, double value) {
  for (int i = 0; i < LENGTH; i++) EXPECT(x[i] == value);
}

ROW(teams_loop) {
  double x[LENGTH] = {0};
#pragma omp target data map(tofrom: x)
  while (again(timer)) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < LENGTH; i++) x[i]++;
  }
  expect_all(x, timer->count);
}

ROW(teams_reduction) {
  double x[LENGTH];
  for (int i = 0; i < LENGTH; i++) x[i] = 1;
#pragma omp target data map(to: x)
  while (again(timer)) {
    double sum = 0;
#pragma omp target teams distribute parallel for reduction(+: sum)
    for (int i = 0; i < LENGTH; i++) sum += x[i];
    EXPECT(sum == LENGTH);
  }
}

ROW(teams_loops_in_two_threads) {
  while (again(timer)) {
#pragma omp parallel num_threads(2)
    {
      double x[LENGTH] = {0};
#pragma omp target data map(tofrom: x)
      for (int k = 0; k < 100; k++) {
#pragma omp target teams distribute parallel for
        for (int i = 0; i < LENGTH; i++) x[i]++;
      }
      expect_all(x, 100);
    }
  }
}

ROW(nowait_serial_chain_of_100) {
  double x[LENGTH] = {0};
#pragma omp target data map(tofrom: x)
  while (again(timer)) {
    for (int k = 0; k < 100; k++) {
#pragma omp target nowait depend(inout: x)
      x[0]++;
    }
#pragma omp taskwait
  }
  EXPECT(x[0] == 100 * timer->count);
}

ROW(nowait_teams_chain_of_100) {
  double x[LENGTH] = {0};
#pragma omp target data map(tofrom: x)
  while (again(timer)) {
    for (int k = 0; k < 100; k++) {
#pragma omp target teams distribute parallel for nowait depend(inout: x)
      for (int i = 0; i < LENGTH; i++) x[i]++;
    }
#pragma omp taskwait
  }
  expect_all(x, 100 * timer->count);
}

ROW(nowait_parallel_chain_of_100) {
  double x[LENGTH] = {0};
#pragma omp target data map(tofrom: x)
  while (again(timer)) {
    for (int k = 0; k < 100; k++) {
#pragma omp target parallel for nowait depend(inout: x)
      for (int i = 0; i < LENGTH; i++) x[i]++;
    }
#pragma omp taskwait
  }
  expect_all(x, 100 * timer->count);
}

ROW(nowait_teams_16_at_once) {
  static double parts[16][LENGTH];
#pragma omp target data map(tofrom: parts)
  while (again(timer)) {
    for (int k = 0; k < 16; k++) {
#pragma omp target teams distribute parallel for nowait
      for (int i = 0; i < LENGTH; i++) parts[k][i]++;
    }
#pragma omp taskwait
  }
  for (int k = 0; k < 16; k++) expect_all(parts[k], timer->count);
}
