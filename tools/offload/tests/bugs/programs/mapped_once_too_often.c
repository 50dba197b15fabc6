//! warning: `state` is still mapped at exit
#include "bug.h"

int main(void) {
  static int state[4] = {3};
  int seen;
  for (int round = 0; round < BUG(2, 1); round++) {
#pragma omp target enter data map(to : state) // reported here
  }
#pragma omp target map(from : seen)
  seen = state[0];
#pragma omp target exit data map(release : state)
  return seen != 3;
}
