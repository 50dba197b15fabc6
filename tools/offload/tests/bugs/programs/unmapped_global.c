//! error: a kernel reads host memory that is not mapped, through `primes`
//! is in `prime_table`
#include "bug.h"

static int prime_table[] = {2, 3, 5, 7};

int main(void) {
  int *primes = prime_table, third;
#pragma omp target map(from : third) BUG(, map(to : primes[0 : 4]))
  third = primes[2]; // reported here
  return third != 5;
}
