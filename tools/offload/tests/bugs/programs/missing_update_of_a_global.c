//! warning: the host has changed `time_step`, and the kernel gets the device's older copy
#include "bug.h"

#pragma omp begin declare target
double time_step = 1, *chosen_step = &time_step;
#pragma omp end declare target

int main(void) {
  double seen;
  time_step = 0.5;
#ifdef FIXED
#pragma omp target update to(time_step)
#endif
#pragma omp target map(from : seen) // reported here
  seen = *chosen_step;
  return seen != BUG(1, 0.5);
}
