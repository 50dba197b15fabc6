// Solves Poisson's equation on a square by Jacobi's method, with kernels of about 100 microseconds.
//
//   solver [naive] [STEPS]
//
// With `naive`, each kernel maps what it needs by itself. `offload profile` shows what that costs.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 420, N = SIDE * SIDE, STEPS_BETWEEN_CHECKS = 100 };

static void relax(const double *load, const double *old, double *next) {
#pragma omp target teams distribute map(to : load[0 : N], old[0 : N]) map(tofrom : next[0 : N])
  for (int row = SIDE; row < N - SIDE; row += SIDE)
    for (int i = row + 1; i < row + SIDE - 1; i++)
      next[i] = (old[i - 1] + old[i + 1] + old[i - SIDE] + old[i + SIDE] + load[i]) / 4;
}

static double distance(const double *u, const double *v) {
  double sum = 0;
#pragma omp target teams distribute reduction(+ : sum) map(to : u[0 : N], v[0 : N])
  for (int i = 0; i < N; i++)
    sum += (u[i] - v[i]) * (u[i] - v[i]);
  return sum;
}

int main(int count, char **words) {
  int is_naive = count > 1 && !strcmp(words[1], "naive");
  int steps = count > 1 + is_naive ? atoi(words[1 + is_naive]) : 2000;
  double *load = malloc(N * sizeof *load), *u = calloc(N, sizeof *u), *v = calloc(N, sizeof *v);
  if (!load || !u || !v)
    return EXIT_FAILURE;
  for (int i = 0; i < N; i++)
    load[i] = 1.0 / N;

  double change = 0, start = omp_get_wtime();
#pragma omp target data if (!is_naive) map(to : load[0 : N], v[0 : N]) map(tofrom : u[0 : N])
  for (int step = 0; step < steps; step += 2) {
    relax(load, u, v);
    relax(load, v, u);
    if (step % STEPS_BETWEEN_CHECKS == 0)
      change = distance(u, v);
  }
  double seconds = omp_get_wtime() - start;

  printf("%d steps in %.6f s: the centre is at %.6f, and the last change was %.3g\n", steps, seconds,
         u[N / 2 + SIDE / 2], change);
  free(load), free(u), free(v);
}
