// Solves Poisson's equation on a small grid for a series of loads: six short kernels a step, on present data.
#include <math.h>

#include "../check.h"

enum { SIDE = 48, N = SIDE * SIDE, LOADS = 20, MOST_STEPS = 1000 };

static int starts[N + 1], columns[5 * N];
static double values[5 * N];

static void assemble(void) {
  int count = 0;
  for (int i = 0; i < N; i++) {
    int neighbours[] = {i - SIDE, i % SIDE ? i - 1 : -1, i, (i + 1) % SIDE ? i + 1 : -1, i + SIDE};
    for (int *j = neighbours; j < neighbours + 5; j++)
      if (*j >= 0 && *j < N) columns[count] = *j, values[count++] = *j == i ? 4 : -1;
    starts[i + 1] = count;
  }
}

static void multiply(double *y, const double *x) {
#pragma omp target teams distribute parallel for map(to: x[0:N]) map(from: y[0:N])
  for (int i = 0; i < N; i++) {
    double sum = 0;
    for (int k = starts[i]; k < starts[i + 1]; k++) sum += values[k] * x[columns[k]];
    y[i] = sum;
  }
}

static double dot(const double *x, const double *y) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+: sum) map(to: x[0:N], y[0:N])
  for (int i = 0; i < N; i++) sum += x[i] * y[i];
  return sum;
}

// y = a x + b y
static void combine(double *y, double a, const double *x, double b) {
#pragma omp target teams distribute parallel for map(to: x[0:N]) map(tofrom: y[0:N])
  for (int i = 0; i < N; i++) y[i] = a * x[i] + b * y[i];
}

static void solve(double *x, const double *load) {
  static double r[N], p[N], q[N];
  for (int i = 0; i < N; i++) x[i] = 0, r[i] = p[i] = load[i];
#pragma omp target data map(tofrom: x[0:N]) map(to: r, p) map(alloc: q)
  {
    double error = dot(r, r);
    for (int step = 0; step < MOST_STEPS && error > 1e-18; step++) {
      multiply(q, p);
      double length = error / dot(p, q), before = error;
      combine(x, length, p, 1);
      combine(r, -length, q, 1);
      error = dot(r, r);
      combine(p, 1, r, error / before);
    }
  }
}

int main(void) {
  static double wanted[N], load[N], x[N];
  expect_a_device();
  assemble();
#pragma omp target data map(to: starts, columns, values)
  for (int k = 0; k < LOADS; k++) {
    for (int i = 0; i < N; i++) wanted[i] = (i * 7 + k) % 11;
    multiply(load, wanted);
    solve(x, load);
    for (int i = 0; i < N; i++) EXPECT(fabs(x[i] - wanted[i]) < 1e-6);
  }
}
