//! error: a kernel writes past the end of `grid`
//! called from
#include "bug.h"

#pragma omp begin declare target
static void set_cell(double *cells, int row, int column) {
  cells[8 * row + column] = 1; // reported here
}
#pragma omp end declare target

int main(void) {
  double grid[6][8] = {0};
#pragma omp target map(tofrom : grid)
  set_cell(*grid, BUG(7, 5), BUG(5, 7));
  return grid[5][7] != 1;
}
