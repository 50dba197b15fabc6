// A library from flang in a program from clang.
//! libraries = [{ source = "league.f90", compiler = "flang-22" }]
//! cpu-only = "flang has no GPU runtime here"
#include "device.h"
#include "library.h"
#include "replay.h"

CASE(they_share_mappings_but_not_teams) {
  Library library = open_library(0);
  void (*add_team_numbers)(int *, int) = dlsym(library.handle, "add_team_numbers");
  int values[6] = {0}, teams = 0;
#pragma omp target data map(values)
  {
    add_team_numbers(values, 6);
#pragma omp target parallel for num_threads(4) reduction(max : teams)
    for (int i = 0; i < 6; i++) {
      values[i] = 10 * values[i] + omp_get_team_num();
      teams = omp_get_num_teams();
    }
    CHECK_EACH(values, 6, 0);
  }
  CHECK_EACH(values, 6, i / 2 * 10);
  CHECK_EQ(teams, 1);
}

CASE(it_can_be_unloaded_and_loaded_again) {
  for (int round = 0; round < 2; round++) {
    Library library = open_library(0);
    CHECK_EQ(library.add(2), 2);
    CHECK_EQ(library.add(3), 5);
    close_library(library);
  }
}

//! skip-on.remote = "it cannot be recorded"
CASE(its_kernels_can_be_replayed) {
  record_and_verify(3);
  Library library = open_library(0);
  void (*add_team_numbers)(int *, int) = dlsym(library.handle, "add_team_numbers");
  int values[6] = {0};
  CHECK_EQ(library.add(2), 2);
  CHECK_EQ(library.add(3), 5);
#pragma omp target data map(values)
  add_team_numbers(values, 6);
  CHECK_EACH(values, 6, i / 2);
}
