//! warning: the host has changed `mesh.heights[0:4]`, and the kernel gets the device's older copy
#include "bug.h"

int main(void) {
  struct {
    double *heights;
  } mesh = {calloc(4, sizeof(double))};
  double seen;
#pragma omp target enter data map(to : mesh)
#pragma omp target enter data map(to : mesh.heights[0 : 4])
  mesh.heights[1] = 5;
#ifdef FIXED
#pragma omp target update to(mesh.heights[0 : 4])
#endif
#pragma omp target map(mesh) map(from : seen) // reported here
  seen = mesh.heights[1];
#pragma omp target exit data map(release : mesh.heights[0 : 4], mesh)
  return seen != BUG(0, 5);
}
