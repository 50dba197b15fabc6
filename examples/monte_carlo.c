// Estimates pi by throwing darts, on every device at once.
//   offload run --mpi 4 -- ./monte_carlo [DARTS]
#include <errno.h>
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// A dart's place depends only on its number, so the count is the same however the darts are shared out.
static int is_hit(uint64_t dart) {
  // SplitMix64.
  uint64_t bits = (dart + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  bits ^= bits >> 31;
  uint64_t x = bits >> 33, y = bits & 0x7fffffff;
  return x * x + y * y < UINT64_C(1) << 62;
}

static void require(int holds, const char *otherwise) {
  if (!holds) {
    fprintf(stderr, "monte_carlo: %s\n", otherwise);
    exit(EXIT_FAILURE);
  }
}

static long darts_wanted(int argc, char **argv) {
  if (argc == 1)
    return 100000000;
  char *end;
  errno = 0;
  long darts = strtol(argv[1], &end, 10);
  require(argc == 2 && !errno && !*end && darts >= 1000, "the argument is a number of darts, 1000 or more");
  return darts;
}

int main(int argc, char **argv) {
  long darts = darts_wanted(argc, argv);
  int devices = omp_get_num_devices();
  require(devices > 0, "there is no device");
  long *hits = calloc(devices, sizeof *hits);
  require(hits != NULL, "out of memory");

  double start = omp_get_wtime();
  long first = 0;
  for (int device = 0; device < devices; device++) {
    long end = first + darts / devices + (device < darts % devices), *count = &hits[device];
#pragma omp target teams distribute parallel for nowait device(device) map(tofrom : count[0 : 1]) \
    reduction(+ : count[0 : 1])
    for (long dart = first; dart < end; dart++)
      count[0] += is_hit(dart);
    first = end;
  }
#pragma omp taskwait
  double seconds = omp_get_wtime() - start;

  long total = 0;
  for (int device = 0; device < devices; device++)
    total += hits[device];
  free(hits);

  double share = M_PI / 4, error = 4 * sqrt(share * (1 - share) / darts), pi = 4.0 * total / darts;
  printf("%ld of %ld darts hit, on %d devices in %.3f s\n", total, darts, devices, seconds);
  printf("pi is %.6f, give or take %.6f\n", pi, error);
  require(fabs(pi - M_PI) < 5 * error, "that is more than five standard errors out");
}
