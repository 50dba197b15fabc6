// Variables and functions that live in the device image.
#include "device.h"

int counter = 10, table[8] = {0, 1, 2, 3, 4, 5, 6, 7}, *cursor;
static int hidden = 20;
#pragma omp declare target enter(counter, table, cursor, hidden)

int linked[4];
#pragma omp declare target link(linked)

static int count_on(int device) {
  int count;
#pragma omp target device(device) map(from : count)
  count = ++counter;
  return count;
}

static void add_linked_to_counter(int device) {
#pragma omp target device(device) map(linked)
  counter += linked[3]++;
}

CASE(the_device_copy_starts_from_the_initialiser_and_persists) {
  counter = -1;
  CHECK_EQ(count_on(DEVICE), 11);
  CHECK_EQ(count_on(DEVICE), 12);
  CHECK_EQ(counter, -1);
}

CASE(globals_are_present_before_any_construct) {
  CHECK(is_present(&counter) && is_present(&table[7]));
  CHECK_EQ(device_int(&table[7]), 7);
}

CASE(updates_move_globals) {
  counter = 100;
#pragma omp target update to(counter)
  CHECK_EQ(count_on(DEVICE), 101);
  FILL(table, 8, 0);
#pragma omp target update from(counter, table[2 : 2])
  CHECK_EQ(counter, 101);
  CHECK_EACH(table, 8, i == 2 || i == 3 ? i : 0);
}

CASE(a_static_global) {
  for (int round = 1; round <= 2; round++) {
    int seen;
#pragma omp target map(from : seen)
    seen = ++hidden;
    CHECK_EQ(seen, 20 + round);
  }
  CHECK_EQ(hidden, 20);
}

CASE(only_always_copies_a_mapped_global) {
  counter = 100;
#pragma omp target data map(tofrom : counter)
  CHECK_EQ(count_on(DEVICE), 11);
  CHECK_EQ(counter, 100);
#pragma omp target data map(always, tofrom : counter)
  CHECK_EQ(count_on(DEVICE), 101);
  CHECK_EQ(counter, 101);
}

CASE(a_global_cannot_be_unmapped) {
#pragma omp target exit data map(release : counter)
#pragma omp target exit data map(delete : counter)
  CHECK(is_present(&counter));
  CHECK_EQ(count_on(DEVICE), 11);
}

//! needs.devices = 2
CASE(each_device_has_its_own_globals) {
  CHECK(omp_get_num_devices() > 1);
  for (int round = 1; round <= 2; round++)
    for (int device = 0; device < omp_get_num_devices(); device++)
      CHECK_EQ(count_on(device), 10 + round);
}

#pragma omp begin declare target
static int at_cursor(int index) { return cursor[index]; }
#pragma omp end declare target

CASE(a_global_pointer_is_attached) {
  int values[4] = {5, 6, 7, 8}, seen;
  cursor = values;
#pragma omp target data map(to : cursor[0 : 4])
  {
    values[2] = 0;
#pragma omp target map(from : seen)
    seen = at_cursor(2);
  }
  CHECK_EQ(seen, 7);
  CHECK_EQ(cursor, values);
}

CASE(a_link_variable_is_mapped_on_demand) {
  CHECK(!is_present(linked));
  for (int round = 0; round < 3; round++) {
    linked[3] = 100;
    add_linked_to_counter(DEVICE);
    CHECK_EQ(linked[3], 101);
    CHECK(!is_present(linked));
    // Takes the block that the variable has just given up, so that its address changes.
    CHECK(omp_target_alloc(sizeof linked, DEVICE));
  }
  CHECK_EQ(device_int(&counter), 310);
}

//! needs.devices = 2
CASE(a_link_variable_stays_while_it_is_mapped) {
  linked[3] = 1;
#pragma omp target data map(linked) device(1)
  {
    linked[3] = 100;
    add_linked_to_counter(1);
    add_linked_to_counter(0);
    add_linked_to_counter(1);
  }
  CHECK_EQ(linked[3], 3);
  CHECK_EQ(count_on(0), 111);
  CHECK_EQ(count_on(1), 14);
}

int read_counter(void) { return counter; }
int successor(int number) { return number + 1; }
int twice(int number) { return number * 2; }
#pragma omp declare target enter(read_counter, successor, twice) indirect

CASE(a_function_pointer_taken_on_the_device) {
  int result;
  counter = -1;
#pragma omp target map(from : result)
  {
    int (*volatile function)(void) = read_counter;
    result = function();
  }
  CHECK_EQ(result, 10);
}

// For a CPU, clang calls the pointer untranslated, so the functions must not tell the two versions apart.
//! cpu-only = "clang 19 does not translate the pointer for a GPU either"
CASE(a_function_pointer_taken_on_the_host) {
  int (*functions[2])(int) = {successor, twice}, results[2];
#pragma omp target map(to : functions) map(from : results)
  FILL(results, 2, functions[i](10));
  CHECK_EQ(results[0], 11);
  CHECK_EQ(results[1], 20);
}
