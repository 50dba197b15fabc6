// Heat in a plate, as first ported: there is no data region, so each sweep copies both grids.
#include <math.h>

#include "../check.h"

enum { SIDE = 256, CELLS = SIDE * SIDE, SWEEPS = 1000 };

static double sweep(double *next, const double *now) {
  double change = 0;
#pragma omp target teams distribute parallel for reduction(max: change) map(to: now[0:CELLS]) map(tofrom: next[0:CELLS])
  for (int row = 1; row < SIDE - 1; row++)
    for (int i = row * SIDE + 1; i < (row + 1) * SIDE - 1; i++) {
      next[i] = (now[i - SIDE] + now[i - 1] + now[i + 1] + now[i + SIDE]) / 4;
      double difference = fabs(next[i] - now[i]);
      change = difference > change ? difference : change;
    }
  return change;
}

// This shape keeps its form, and shrinks by a known factor in each sweep.
static double mode(int i) { return sin(M_PI * (i / SIDE) / (SIDE - 1)) * sin(M_PI * (i % SIDE) / (SIDE - 1)); }

int main(void) {
  double *now = malloc(CELLS * sizeof *now), *next = calloc(CELLS, sizeof *next), change = 0;
  expect_a_device();
  for (int i = 0; i < CELLS; i++) now[i] = mode(i);
  for (int k = 0; k < SWEEPS; k++) {
    change = sweep(next, now);
    double *swept = next;
    next = now, now = swept;
  }
  double left = pow(cos(M_PI / (SIDE - 1)), SWEEPS);
  for (int i = 0; i < CELLS; i++) EXPECT(fabs(now[i] - left * mode(i)) < 1e-9);
  EXPECT(change > 0 && change < 1e-4);
}
