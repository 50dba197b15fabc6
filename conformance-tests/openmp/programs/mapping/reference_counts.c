// How long a mapping lives.
#include "device.h"

static int values[8];

static void enter(int first, int count) {
#pragma omp target enter data map(to : values[first : count])
}

static void leave(int first, int count) {
#pragma omp target exit data map(from : values[first : count])
}

static void delete_all(void) {
#pragma omp target exit data map(delete : values)
}

CASE(only_the_last_exit_copies_back) {
  for (int i = 0; i < 3; i++)
    enter(0, 8);
  set_device_int(&values[0], 1);
  for (int i = 0; i < 3; i++) {
    CHECK(is_present(values));
    CHECK_EQ(values[0], 0);
    leave(0, 8);
  }
  CHECK(!is_present(values));
  CHECK_EQ(values[0], 1);
}

CASE(a_part_counts_for_the_whole_mapping) {
  enter(0, 8);
  enter(2, 2);
  leave(0, 8);
  CHECK(is_present(&values[7]));
  for (int i = 0; i < 8; i++)
    set_device_int(&values[i], 1);
  leave(5, 2);
  CHECK(!is_present(&values[0]));
  CHECK_EACH(values, 8, i == 5 || i == 6);
}

CASE(delete_drops_every_count_and_copies_nothing) {
  for (int i = 0; i < 3; i++)
    enter(0, 8);
  set_device_int(&values[0], 1);
  delete_all();
  CHECK(!is_present(values));
  CHECK_EQ(values[0], 0);
}

CASE(deleting_more_than_was_mapped_ends_the_mapping) {
  enter(2, 4);
  enter(2, 4);
  delete_all();
  CHECK(!is_present(&values[2]));
}

CASE(releasing_more_than_was_mapped_counts_as_one_exit) {
  enter(0, 4);
  enter(0, 4);
  for (int i = 0; i < 2; i++) {
    CHECK(is_present(values));
#pragma omp target exit data map(release : values)
  }
  CHECK(!is_present(values));
}

CASE(extra_exits_leave_no_debt) {
  enter(0, 8);
  for (int i = 0; i < 3; i++)
    leave(0, 8);
  enter(0, 8);
  CHECK(is_present(values));
  leave(0, 8);
  CHECK(!is_present(values));
}

CASE(a_region_leaves_the_count_as_it_was) {
  enter(0, 8);
  for (int round = 0; round < 10; round++) {
#pragma omp target map(values)
    values[0]++;
  }
  CHECK_EQ(values[0], 0);
  leave(0, 8);
  CHECK_EQ(values[0], 10);
}

CASE(a_construct_counts_once_on_entry) {
  int *whole = values, *part = values + 2;
#pragma omp target enter data map(to : whole[0 : 8], part[0 : 2])
  leave(0, 8);
  CHECK(!is_present(values));
}

CASE(a_construct_counts_once_on_exit) {
  int *whole = values, *part = values + 2;
  enter(0, 8);
  enter(0, 8);
#pragma omp target exit data map(release : whole[0 : 8], part[0 : 2])
  CHECK(is_present(values));
  leave(0, 8);
  CHECK(!is_present(values));
}

CASE(aliases_in_one_construct_each_get_their_copy) {
  int *scratch = values, *input = values, *output = values;
  FILL(values, 8, i);
#pragma omp target map(alloc : scratch[0 : 8]) map(to : input[0 : 8]) map(from : output[0 : 8])
  for (int i = 0; i < 8; i++)
    output[i] = input[i] + scratch[i];
  CHECK_EACH(values, 8, 2 * i);
  CHECK(!is_present(values));
}

CASE(from_copies_when_an_alias_is_deleted_in_the_same_construct) {
  int *output = values, *doomed = values;
  enter(0, 8);
  enter(0, 8);
  set_device_int(&values[0], 1);
#pragma omp target exit data map(from : output[0 : 8]) map(delete : doomed[0 : 8])
  CHECK(!is_present(values));
  CHECK_EQ(values[0], 1);
}

CASE(a_data_region_can_lose_its_mapping) {
#pragma omp target data map(tofrom : values)
  {
    set_device_int(&values[0], 1);
    delete_all();
    CHECK(!is_present(values));
  }
  CHECK_EQ(values[0], 0);
}

CASE(hold_survives_exits_and_deletes) {
#pragma omp target data map(ompx_hold, tofrom : values)
  {
    set_device_int(&values[0], 1);
    leave(0, 8);
    delete_all();
    CHECK(is_present(values));
    CHECK_EQ(values[0], 0);
  }
  CHECK(!is_present(values));
  CHECK_EQ(values[0], 1);
}

CASE(an_ordinary_count_survives_a_hold) {
#pragma omp target data map(ompx_hold, tofrom : values)
  enter(0, 8);
#pragma omp target map(ompx_hold, tofrom : values)
  values[0] = 1;
  CHECK_EQ(values[0], 0);
  leave(0, 8);
  CHECK_EQ(values[0], 1);
}

CASE(thousands_of_mappings_come_and_go_in_any_order) {
  enum { COUNT = 5003 }; // A prime, so that any step visits every element.
  static int cells[COUNT];
  FILL(cells, COUNT, i);
  for (int i = 0; i < COUNT; i++) {
#pragma omp target enter data map(to : cells[i * 37 % COUNT : 1])
  }
  FILL(cells, COUNT, -1);
  for (int i = 0; i < COUNT; i++) {
    int cell = i * 1009 % COUNT;
    CHECK(is_present(&cells[cell]));
#pragma omp target exit data map(from : cells[cell : 1])
    CHECK(!is_present(&cells[cell]));
  }
  CHECK_EACH(cells, COUNT, i);
}
