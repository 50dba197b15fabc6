// Things that look like waste and are not.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000, STEPS = 10 };

struct list {
  int length;
  double *values;
};

double table[N];
#pragma omp declare target(table)

static double *numbers(void) {
  double *array = malloc(N * sizeof *array);
  for (int i = 0; i < N; i++) array[i] = i;
  return array;
}

int main(void) {
  double *a = numbers(), *twin = numbers(), *counts = numbers(), *scratch = numbers(), *lent = numbers();
  double *halo = numbers(), *part = numbers(), weights[100] = {1}, total = 0;
  struct list list = {N, numbers()};

  // Two arrays with equal contents, a global, and an array that kernels reach only through a pointer.
  table[1] = 2;
#pragma omp target update to(table)
#pragma omp target data map(to : a[0 : N], twin[0 : N], list, list.values[0 : N]) map(to : part[100 : 200]) \
    map(alloc : counts[0 : N], scratch[0 : N], halo[0 : N])
  for (int step = 0; step < STEPS; step++) {
    // The same bytes each time, but over what the kernel has changed.
#pragma omp target update to(counts[0 : N])
    // A scalar that starts the same each time, and an array that is private.
    double sum = 0;
#pragma omp target map(tofrom : sum) firstprivate(weights) map(to : part[100 : 200])
    for (int i = 0; i < N; i++) {
      counts[i]++, scratch[i] = 7, halo[i] = step + (step ? halo[i] : 0);
      sum += a[i] + twin[i] + counts[i] + weights[0] + table[1] + part[100];
    }
#pragma omp target map(tofrom : sum) map(list)
    sum += list.values[step];
    // The same result each time, but over what the host has changed.
#pragma omp target update from(scratch[0 : N])
    total += sum + scratch[0]++;
    // Out and in again with one element changed, which after the last step nothing reads.
#pragma omp target update from(halo[0 : N])
    halo[N / 2]++;
#pragma omp target update to(halo[0 : N])
  }

  // A kernel that uses its input as workspace, so that it has to be sent again.
  double *input = numbers();
  for (int step = 0; step < 2; step++) {
#pragma omp target map(to : input[0 : N]) map(tofrom : total)
    total += input[5]++;
  }

  // Its address goes to code that the profiler cannot see.
#pragma omp target data map(to : lent[0 : N]) use_device_ptr(lent)
  total += lent != NULL;
#pragma omp target data map(to : halo[0 : N / 2])
  total += omp_get_mapped_ptr(halo, 0) != NULL;

  // Each piece of an array in turn.
  for (int at = 0; at < N; at += 100) {
#pragma omp target map(tofrom : twin[at : 100])
    twin[at]++;
  }
  printf("%g\n", total);
}
