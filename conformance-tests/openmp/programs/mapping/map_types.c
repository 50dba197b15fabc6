// What each map type and modifier copies, and when.
#include "device.h"

CASE(to_copies_in_only) {
  int values[4] = {1, 2, 3, 4}, sum = 0;
#pragma omp target map(to : values) map(tofrom : sum)
  for (int i = 0; i < 4; i++) {
    sum += values[i];
    values[i] = 0;
  }
  CHECK_EQ(sum, 10);
  CHECK_EACH(values, 4, i + 1);
  CHECK(!is_present(values));
}

CASE(from_copies_out_at_the_end) {
  int value = 1;
#pragma omp target data map(from : value)
  {
    set_device_int(&value, 2);
    CHECK_EQ(value, 1);
  }
  CHECK_EQ(value, 2);
}

CASE(tofrom_copies_both_ways) {
  enum { COUNT = 3 << 20 };
  int *values = malloc(COUNT * sizeof *values);
  FILL(values, COUNT, i);
#pragma omp target teams distribute parallel for map(tofrom : values[0 : COUNT])
  FILL(values, COUNT, values[i] + 5);
  CHECK_EACH(values, COUNT, i + 5);
}

CASE(alloc_and_release_copy_nothing) {
  int value = 1;
#pragma omp target enter data map(alloc : value)
  set_device_int(&value, 2);
#pragma omp target exit data map(release : value)
  CHECK_EQ(value, 1);
  CHECK(!is_present(&value));
}

CASE(present_data_is_not_copied_again) {
  int value = 1, seen;
#pragma omp target data map(to : value)
  {
    value = 2;
#pragma omp target map(tofrom : value) map(from : seen)
    seen = value++;
    CHECK_EQ(seen, 1);
    set_device_int(&value, 3);
    CHECK_EQ(value, 2);
  }
}

CASE(always_copies_present_data) {
  int value = 1;
#pragma omp target data map(alloc : value)
  {
#pragma omp target map(always, tofrom : value)
    value += 10;
    CHECK_EQ(value, 11);

    value = 20;
#pragma omp target enter data map(always, to : value)
    CHECK_EQ(device_int(&value), 20);

    set_device_int(&value, 30);
#pragma omp target exit data map(always, from : value)
    CHECK_EQ(value, 30);
    CHECK(is_present(&value));
  }
}

CASE(always_copies_only_its_own_section) {
  int values[8] = {0};
#pragma omp target data map(to : values)
  {
    FILL(values, 8, 1);
#pragma omp target data map(always, to : values[2 : 3])
    for (int i = 0; i < 8; i++)
      CHECK_EQ(device_int(&values[i]), i >= 2 && i < 5);
  }
}

CASE(close_maps_as_usual) {
  int value = 1;
#pragma omp target map(close, tofrom : value)
  value++;
  CHECK_EQ(value, 2);
  CHECK(!is_present(&value));
}

CASE(present_accepts_any_part_of_a_mapping) {
  int values[8] = {0};
#pragma omp target enter data map(to : values)
#pragma omp target map(present, tofrom : values[6 : 2])
  values[7] = 1;
#pragma omp target update from(present : values[7 : 1])
  CHECK_EQ(values[7], 1);
#pragma omp target exit data map(present, release : values)
  CHECK(!is_present(values));
}

CASE(present_is_not_checked_at_the_end_of_a_data_region) {
  int value = 1;
#pragma omp target enter data map(to : value)
#pragma omp target data map(present, tofrom : value)
  {
    set_device_int(&value, 2);
#pragma omp target exit data map(delete : value)
  }
  CHECK_EQ(value, 1);
}

CASE(leaving_absent_data_does_nothing) {
  int value = 1;
#pragma omp target exit data map(from : value)
#pragma omp target exit data map(always, from : value)
#pragma omp target exit data map(delete : value)
  CHECK_EQ(value, 1);
  CHECK(!is_present(&value));
}

CASE(a_section_keeps_its_indices_and_its_neighbours) {
  char bytes[64];
  FILL(bytes, 64, 1);
#pragma omp target data map(tofrom : bytes[13 : 7])
  {
    CHECK(!is_present(&bytes[12]) && is_present(&bytes[13]));
    CHECK(is_present(&bytes[19]) && !is_present(&bytes[20]));
#pragma omp target map(bytes[13 : 7])
    for (int i = 13; i < 20; i++)
      bytes[i] += i;
    FILL(bytes, 64, -1);
  }
  CHECK_EACH(bytes, 64, i >= 13 && i < 20 ? 1 + i : -1);
}

CASE(rows_of_a_matrix) {
  int matrix[4][3] = {0};
#pragma omp target map(matrix[1 : 2][0 : 3])
  matrix[1][0] = matrix[2][2] = 1;
  CHECK_EACH((int *)matrix, 12, i == 3 || i == 8);
}

CASE(adjacent_sections_are_separate_mappings) {
  int values[8], *low = values, *high = values + 4;
  FILL(values, 8, i);
#pragma omp target enter data map(to : low[0 : 4], high[0 : 4])
  for (int i = 0; i < 8; i++)
    set_device_int(&values[i], device_int(&values[i]) + 10);
#pragma omp target exit data map(from : low[0 : 4])
  CHECK(!is_present(low) && is_present(high));
  CHECK_EACH(values, 8, i < 4 ? i + 10 : i);
}

CASE(an_implicit_map_uses_the_part_that_is_present) {
  int values[16] = {0};
#pragma omp target data map(tofrom : values[4 : 8])
  {
#pragma omp target
    values[4] = values[11] = 1;
    CHECK_EQ(values[4], 0);
    CHECK(!is_present(&values[0]) && !is_present(&values[12]));
  }
  CHECK_EACH(values, 16, i == 4 || i == 11);
  CHECK(!is_present(&values[4]));
}

CASE(defaults_copy_aggregates_back_but_not_scalars) {
  int array[2] = {1, 2}, scalar = 3;
#pragma omp target
  array[1] = scalar++;
  CHECK_EQ(array[1], 3);
  CHECK_EQ(scalar, 3);
#pragma omp target defaultmap(tofrom : scalar)
  scalar++;
  CHECK_EQ(scalar, 4);
}

//! needs.devices = 2
CASE(each_device_has_its_own_mappings) {
  int value = 1;
#pragma omp target enter data map(to : value) device(0)
  CHECK(!omp_target_is_present(&value, 1));
  value = 2;
#pragma omp target map(value) device(1)
  value *= 10;
  CHECK_EQ(value, 20);
#pragma omp target exit data map(from : value) device(0)
  CHECK_EQ(value, 1);
}
