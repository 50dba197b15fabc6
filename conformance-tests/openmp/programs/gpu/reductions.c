// Reductions across teams, whose buffer and counters the runtime provides and uses again.
//! targets = "gpu"
#include "device.h"
#include "host_threads.h"

static long triangle(long count) { return count * (count - 1) / 2; }

static long sum_below(int count, int teams) {
  long sum = 0;
#pragma omp target teams distribute parallel for num_teams(teams) reduction(+ : sum)
  for (int i = 0; i < count; i++)
    sum += i;
  return sum;
}

// Its record in the buffer is several times as large as the one above.
static void check_statistics(int count) {
  double total = 0.5;
  long squares = 0;
  int least = count, most = -1;
  unsigned bits = 0;
#pragma omp target teams distribute parallel for reduction(+ : total, squares) reduction(min : least) \
    reduction(max : most) reduction(| : bits)
  for (int i = 0; i < count; i++) {
    total += i, squares += (long)i * i, bits |= 1u << i % 32;
    least = i < least ? i : least;
    most = i > most ? i : most;
  }
  CHECK(total == triangle(count) + 0.5);
  CHECK_EQ(squares, triangle(count) * (2L * count - 1) / 3);
  CHECK(least == 0 && most == count - 1 && bits == ~0u);
}

// The buffer has 1024 records, so further teams take turns.
CASE(with_fewer_and_more_teams_than_records) {
  const int teams[] = {1, 2, 33, 1023, 1024, 1025, 3000};
  for (int i = 0; i < 7; i++)
    CHECK_EQ(sum_below(500000, teams[i]), triangle(500000));
}

CASE(repeated_with_records_of_two_sizes) {
  for (int round = 1; round <= 100; round++) {
    CHECK_EQ(sum_below(100 * round, round), triangle(100 * round));
    check_statistics(1000 * round);
  }
}

CASE(over_teams_alone) {
  for (int teams = 1; teams < 2000; teams = teams * 3 + 1) {
    long sum = 0;
#pragma omp target teams num_teams(teams) reduction(+ : sum)
    sum += omp_get_team_num();
    CHECK_EQ(sum, triangle(teams));
  }
}

static void reduce_often(int thread) {
  omp_set_default_device(NTH_DEVICE(thread));
  for (int round = 1; round <= 30; round++) {
    CHECK_EQ(sum_below(50000 + thread, 8 * round), triangle(50000 + thread));
    check_statistics(1000 + thread);
  }
}

CASE(from_several_threads_at_once) { run_on_threads(reduce_often); }

// A task's reduction variable must outlive it.
static void start_sum(long *result, int count) {
#pragma omp target teams distribute parallel for num_teams(40) nowait reduction(+ : result[0 : 1])
  for (int i = 0; i < count; i++)
    result[0] += i;
}

CASE(in_flight_together) {
  static long sums[48];
  for (int task = 0; task < 48; task++)
    start_sum(&sums[task], 200000 + task);
#pragma omp taskwait
  CHECK_EACH(sums, 48, triangle(200000 + i));
}
