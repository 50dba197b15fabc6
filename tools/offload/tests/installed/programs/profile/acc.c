// OpenACC, with each kind of waste. A comment after @ names a line for the tests.
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000, STEPS = 10 };

double spare[N], kept[N];

int main(void) {
  double *input = malloc(N * sizeof *input), *sums = calloc(N, sizeof *sums);
  for (int i = 0; i < N; i++) input[i] = i;
  acc_copyin(spare, sizeof spare); // @copyin
  acc_delete(spare, sizeof spare);
  for (int step = 0; step < STEPS; step++) {
#pragma acc parallel loop copyin(input[0 : N]) copy(sums[0 : N]) // @loop
    for (int i = 0; i < N; i++) sums[i] += input[i];
  }

#pragma acc data copy(kept)
  {
    for (int step = 0; step < STEPS; step++) {
#pragma acc parallel loop present(kept) async(1) // @async
      for (int i = 0; i < N; i++) kept[i]++;
    }
#pragma acc wait
  }
  printf("%g %g\n", sums[N - 1], kept[0]);
  free(input), free(sums);
}
