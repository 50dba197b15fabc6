// Each scenario wastes in one way. A comment after @ names a line for the tests.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 1000, STEPS = 10 };

static double *a, *b;

static void sent_again(void) {
#pragma omp target data map(tofrom : b[0 : N])
  for (int step = 0; step < STEPS; step++) {
#pragma omp target map(to : a[0 : N]) // @sent_again
    for (int i = 0; i < N; i++) b[i] += a[i];
  }
}

static void round_trip(void) {
  for (int step = 0; step < STEPS; step++) {
#pragma omp target map(tofrom : a[0 : N]) // @round_trip
    for (int i = 0; i < N; i++) a[i] += 1;
  }
}

static void workspace(void) {
  for (int step = 0; step < STEPS; step++) {
#pragma omp target map(alloc : b[0 : N]) // @workspace
    b[0] = step;
  }
}

static void came_back(void) {
#pragma omp target map(tofrom : a[0 : N], b[0 : N]) // @came_back
  for (int i = 0; i < N; i++) b[i] += a[i];
}

static void updates(void) {
#pragma omp target data map(to : a[0 : N], b[0 : N])
  for (int step = 0; step < STEPS; step++) {
#pragma omp target update to(a[0 : N]) // @needless_update
#pragma omp target
    for (int i = 0; i < N; i++) b[i] += a[i];
#pragma omp target update from(b[0 : N])
#pragma omp target update from(b[0 : N]) // @second_fetch
#pragma omp target update to(b[0 : N]) // @returned
  }
}

static void never_used(void) {
  static double spare[N], late[N];
#pragma omp target enter data map(to : late) // @never_unmapped
#pragma omp target data map(to : a[0 : N], b[0 : N]) map(alloc : spare) // @never_used
  {
    b[0]++;
#pragma omp target update to(b[0 : N]) // @overwriter
#pragma omp target
    b[1]++;
  }
}

static void routines(void) {
  int host = omp_get_initial_device();
  for (int step = 0; step < STEPS; step++) {
    double *there = omp_target_alloc(N * sizeof *a, 0); // @alloc
    omp_target_memcpy(there, a, N * sizeof *a, 0, 0, 0, host); // @memcpy
    double first;
#pragma omp target is_device_ptr(there) map(from : first)
    first = there[0];
    b[0] += first;
    omp_target_free(there, 0);
  }
  double *one = omp_target_alloc(sizeof *b, 0);
  omp_target_memcpy_async(one, b, sizeof *b, 0, 0, 0, host, 0, NULL); // @memcpy_async
#pragma omp taskwait
}

// A team in the image sends each kernel to a thread of the runtime's own.
static void nowait(void) {
#pragma omp parallel for num_threads(2)
  for (int thread = 0; thread < 2; thread++) {
    double *mine = thread ? a : b;
    for (int step = 0; step < STEPS; step++) {
#pragma omp target parallel for num_threads(1) nowait map(tofrom : mine[0 : N]) // @nowait
      for (int i = 0; i < N; i++) mine[i] += 1;
#pragma omp taskwait
    }
  }
}

static void hostile(void) {
  static double été[N];
#line 7 "a\"b\\c<script>\033[2J\u202e.c"
#pragma omp target map(to : été)
  été[0] = 1;
}

int main(int count, char **words) {
  a = malloc(N * sizeof *a), b = malloc(N * sizeof *b);
  for (int i = 0; i < N; i++) a[i] = i, b[i] = -i;
#define SCENARIO(name) \
  if (count > 1 && !strcmp(words[1], #name)) name()
  SCENARIO(sent_again);
  SCENARIO(round_trip);
  SCENARIO(workspace);
  SCENARIO(came_back);
  SCENARIO(updates);
  SCENARIO(never_used);
  SCENARIO(routines);
  SCENARIO(nowait);
  SCENARIO(hostile);
  printf("%g %g\n", a[N - 1], b[N - 1]);
}
