// What each construct costs. No kernel here calls libomp.
#include "../rows.h"

enum { SMALL = 64 };
static double a[SMALL], b[SMALL], c[SMALL], d[SMALL], e[SMALL], f[SMALL], g[SMALL], h[SMALL];

ROW(launch_empty) {
  while (again(timer)) {
#pragma omp target
    {}
  }
}

ROW(launch_8_fresh_maps) {
  h[0] = 0;
  while (again(timer)) {
#pragma omp target map(tofrom: a, b, c, d, e, f, g, h)
    a[0]++, b[0]++, c[0]++, d[0]++, e[0]++, f[0]++, g[0]++, h[0]++;
    for (int copy = 0; copy < 16; copy++) floor_copy(a, sizeof a);
  }
  EXPECT(h[0] == timer->count);
}

ROW(launch_8_present_maps) {
#pragma omp target data map(tofrom: a, b, c, d, e, f, g, h)
  {
    while (again(timer)) {
#pragma omp target
      a[1]++, b[1]++, c[1]++, d[1]++, e[1]++, f[1]++, g[1]++, h[1]++;
    }
    EXPECT(h[1] == (OFFLOADS ? 0 : timer->count));
  }
  EXPECT(h[1] == timer->count);
}

ROW(update_512_bytes) {
#pragma omp target data map(to: a)
  {
#pragma omp target
    a[2] = 7;
    while (again(timer)) {
#pragma omp target update from(a)
      floor_copy(a, sizeof a);
    }
  }
  EXPECT(a[2] == 7);
}

ROW(nowait_chain_of_100) {
#pragma omp target data map(tofrom: b)
  while (again(timer)) {
    for (int k = 0; k < 100; k++) {
#pragma omp target nowait depend(inout: b)
      b[3]++;
    }
#pragma omp taskwait
  }
  EXPECT(b[3] == 100 * timer->count);
}

ROW(enter_exit_data) {
  a[4] = 7;
  while (again(timer)) {
#pragma omp target enter data map(to: a)
    floor_copy(a, sizeof a);
    if (OFFLOADS) a[4] = 0;
#pragma omp target exit data map(from: a)
    floor_copy(a, sizeof a);
  }
  EXPECT(a[4] == 7);
}

ROW(target_alloc_free) {
  while (again(timer)) {
    void *block = omp_target_alloc(4096, 0);
    EXPECT(block);
    omp_target_free(block, 0);
  }
}

ROW(two_threads_1000_launches) {
  double total = 0;
  while (again(timer)) {
#pragma omp parallel num_threads(2) reduction(+: total)
    {
      double own[SMALL] = {0};
      for (int k = 0; k < 1000; k++) {
#pragma omp target map(tofrom: own)
        own[0]++;
        floor_copy(own, sizeof own), floor_copy(own, sizeof own);
      }
      total += own[0];
    }
  }
  EXPECT(total == 2000 * timer->count);
}

ROW(launch_among_100k_maps) {
  enum { MAPS = 100000 };
  double (*pool)[4] = calloc(MAPS, sizeof *pool), sum = 0;
  for (int k = 0; k < MAPS; k++) {
    [[maybe_unused]] double *p = pool[k];
#pragma omp target enter data map(to: p[0:2])
  }
  while (again(timer)) {
    double *p = pool[timer->count * 7919 % MAPS];
#pragma omp target map(tofrom: p[0:2])
    p[0]++;
  }
  for (int k = 0; k < MAPS; k++) {
    double *p = pool[k];
#pragma omp target exit data map(from: p[0:2])
    sum += p[0];
  }
  EXPECT(sum == timer->count);
  free(pool);
}

typedef struct { int length; double *data; } Vector;
#pragma omp declare mapper(Vector v) map(v, v.data[0:v.length])

ROW(mapper_4k_structs) {
  enum { COUNT = 4000, LENGTH = 4 };
  Vector *v = malloc(COUNT * sizeof *v);
  for (int k = 0; k < COUNT; k++) v[k] = (Vector){LENGTH, calloc(LENGTH, sizeof(double))};
  while (again(timer)) {
#pragma omp target map(tofrom: v[0:COUNT])
    for (int k = 0; k < COUNT; k++) v[k].data[3]++;
    for (int way = 0; way < 2; way++) {
      floor_copy(v, COUNT * sizeof *v);
      for (int k = 0; k < COUNT; k++) floor_copy(v[k].data, v[k].length * sizeof(double));
    }
  }
  for (int k = 0; k < COUNT; k++) EXPECT(v[k].data[3] == timer->count);
}

ROW(map_64MiB_tofrom) {
  enum { LENGTH = 8 << 20 };
  double *x = malloc(LENGTH * sizeof *x);
  for (int k = 0; k < LENGTH; k++) x[k] = 1;
  while (again(timer)) {
#pragma omp target map(tofrom: x[0:LENGTH])
    x[LENGTH - 1]++;
    floor_copy(x, LENGTH * sizeof *x), floor_copy(x, LENGTH * sizeof *x);
  }
  EXPECT(x[LENGTH - 1] == 1 + timer->count);
  free(x);
}

ROW(update_strided_column) {
  enum { SIDE = 512 };
  static double grid[SIDE][SIDE];
  // Half a page apart, so that a load does not wait for the store before it.
  static volatile double floor_grid[SIDE][SIDE];
#pragma omp target data map(tofrom: grid)
  {
    for (int row = 0; row < SIDE; row++) grid[row][1] = row;
    while (again(timer)) {
#pragma omp target update to(grid[0:SIDE][1:1])
      if (!OFFLOADS)
        for (int row = 0; row < SIDE; row++) floor_grid[row][SIDE / 2] = grid[row][1];
    }
    if (OFFLOADS) memset(grid, 0, sizeof grid);
  }
  for (int row = 0; row < SIDE; row++) EXPECT(grid[row][1] == row);
}
