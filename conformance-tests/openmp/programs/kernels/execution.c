// Teams and threads inside regions, and where a region believes it runs.
#include "device.h"

enum { COUNT = 10000 };

CASE(a_combined_loop_visits_each_index_once) {
  static int visits[COUNT];
#pragma omp target teams distribute parallel for collapse(2)
  for (int row = 0; row < 100; row++)
    for (int column = 0; column < COUNT / 100; column++)
      visits[row * (COUNT / 100) + column]++;
  CHECK_EACH(visits, COUNT, 1);
}

CASE(reductions_across_teams_and_threads) {
  long sum = 5;
  int largest = 0, histogram[4] = {0};
#pragma omp target teams distribute parallel for num_teams(4) \
    reduction(+ : sum, histogram) reduction(max : largest)
  for (int i = 0; i < COUNT; i++) {
    sum += i;
    histogram[i % 4]++;
    largest = i > largest ? i : largest;
  }
  CHECK_EQ(sum, 5 + (long)COUNT * (COUNT - 1) / 2);
  CHECK_EQ(largest, COUNT - 1);
  CHECK_EACH(histogram, 4, COUNT / 4);
}

CASE(an_empty_loop) {
  volatile int none = 0;
  int count = none, sum = 5;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < count; i++)
    sum++;
  CHECK_EQ(sum, 5);
}

CASE(each_team_runs_once_within_its_thread_limit) {
  int teams[3] = {0}, threads[3] = {0};
#pragma omp target teams num_teams(3) thread_limit(2)
  {
    teams[omp_get_team_num()] += omp_get_num_teams();
#pragma omp parallel
#pragma omp atomic
    threads[omp_get_team_num()]++;
  }
  CHECK_EACH(teams, 3, 3);
  for (int team = 0; team < 3; team++)
    CHECK(threads[team] == 1 || threads[team] == 2);
}

CASE(threads_meet_at_a_barrier) {
  int arrived = 0, saw_everyone = 0;
#pragma omp target parallel num_threads(4) map(arrived, saw_everyone)
  {
#pragma omp atomic
    arrived++;
#pragma omp barrier
#pragma omp atomic
    saw_everyone += arrived == omp_get_num_threads();
  }
  CHECK_EQ(arrived, 4);
  CHECK_EQ(saw_everyone, 4);
}

typedef struct {
  int device, is_initial;
} Place;

#pragma omp begin declare target
static Place here(void) { return (Place){omp_get_device_num(), omp_is_initial_device()}; }

// A call through a pointer misses the answer that omp.h gives at compile time.
static Place here_through_pointers(void) {
  int (*volatile device)(void) = omp_get_device_num, (*volatile is_initial)(void) = omp_is_initial_device;
  return (Place){device(), is_initial()};
}
#pragma omp end declare target

static bool is_device(Place place, int device) {
  return place.device == device && place.is_initial == (device == HOST);
}

CASE(a_region_knows_its_device) {
  CHECK(omp_get_num_devices() > 0);
  for (int device = 0; device < omp_get_num_devices(); device++) {
    Place place;
#pragma omp target device(device) map(from : place)
    place = here();
    CHECK(is_device(place, device));
    CHECK(is_device(here(), HOST));
  }
}

CASE(a_region_knows_its_device_through_function_pointers) {
  Place place;
#pragma omp target device(SECOND) map(from : place)
  place = here_through_pointers();
  CHECK(is_device(place, SECOND));
  CHECK(is_device(here_through_pointers(), HOST));
}

CASE(inner_threads_know_their_device_and_forget_it_afterwards) {
  for (int device = 0; device < omp_get_num_devices(); device++) {
    Place places[16];
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(4) \
    device(device) map(from : places)
    for (int i = 0; i < 16; i++)
      places[i] = i % 2 ? here() : here_through_pointers();
    for (int i = 0; i < 16; i++)
      CHECK(is_device(places[i], device));
#pragma omp parallel num_threads(8)
    CHECK(is_device(here_through_pointers(), HOST));
  }
}

CASE(regions_on_different_devices_at_once_know_theirs) {
#pragma omp parallel num_threads(omp_get_num_devices())
  for (int round = 0; round < 200; round++) {
    Place place;
#pragma omp target device(omp_get_thread_num()) map(from : place)
    place = here();
    CHECK(is_device(place, omp_get_thread_num()));
  }
}

// A region starts a new initial task, whatever the thread that meets it was doing.
CASE(a_region_inside_a_parallel_construct_starts_alone) {
#pragma omp parallel num_threads(2)
  {
    int thread, threads, visits[8] = {0};
#pragma omp target map(from : thread, threads)
    {
      thread = omp_get_thread_num(), threads = omp_get_num_threads();
#pragma omp for
      for (int i = 0; i < 8; i++)
        visits[i]++;
    }
    CHECK_EQ(thread, 0);
    CHECK_EQ(threads, 1);
    CHECK_EACH(visits, 8, 1);
  }
}

static int sum_in_teams(void) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 100; i++)
    sum += i;
  return sum;
}

CASE(threads_that_served_in_a_league_start_their_own) {
  for (int round = 0; round < 3; round++) {
    CHECK_EQ(sum_in_teams(), 4950);
#pragma omp parallel num_threads(3)
    CHECK_EQ(sum_in_teams(), 4950);
  }
}

//! cpu-only = "it is about the host's threads"
//! skip-on.remote = "it is about the host's threads"
CASE(a_league_inside_a_parallel_construct_gets_the_threads_that_it_asks_for) {
#pragma omp parallel num_threads(2)
  {
    int asked = 0;
#pragma omp target teams thread_limit(3) map(asked)
#pragma omp parallel num_threads(3)
    __atomic_fetch_add(&asked, 1, __ATOMIC_RELAXED);
    CHECK_EQ(asked, 3);
  }
}

CASE(teams_inside_a_parallel_construct) {
#pragma omp parallel num_threads(3)
  {
    int sum = 0;
#pragma omp target teams distribute parallel for num_teams(2) reduction(+ : sum)
    for (int i = 0; i < 100; i++)
      sum += i;
    CHECK_EQ(sum, 4950);
  }
}

//! stdout = ["fell back to the host"]
CASE(the_host_is_a_device_too) {
  Place place;
#pragma omp target device(HOST) map(from : place)
  place = here();
  CHECK(is_device(place, HOST));
}
