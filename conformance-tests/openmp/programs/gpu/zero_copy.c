// A device that shares the host's memory uses data where it is, though the program does not require that.
//! targets = "amdgpu"
//! needs.zero-copy = true
#include "device.h"

int entered = 1, linked = 2;
#pragma omp declare target enter(entered)
#pragma omp declare target link(linked)

CASE(heap_stack_and_static_data_stay_where_they_are) {
  static int fixed[4];
  int local[4], *places[] = {malloc(sizeof local), local, fixed};
  for (int i = 0; i < 3; i++) {
    int *pointer = places[i];
#pragma omp target data map(alloc : pointer[0 : 4]) use_device_ptr(pointer) device(NTH_DEVICE(i))
    CHECK_EQ(pointer, places[i]);
  }
}

CASE(updates_and_exits_bring_back_nothing_stale) {
  int values[4] = {1};
#pragma omp target data map(values)
  {
    values[0] = 2;
#pragma omp target update from(values)
    CHECK_EQ(values[0], 2);
    values[0] = 3;
  }
  CHECK_EQ(values[0], 3);
}

CASE(attaching_leaves_the_host_pointer_alone) {
  int values[4];
  struct { int *data; } holder = {values};
#pragma omp target data map(holder, holder.data[0 : 4])
  CHECK_EQ(holder.data, values);
  CHECK_EQ(holder.data, values);
}

CASE(close_makes_a_copy) {
  int values[4] = {1};
#pragma omp target data map(close, tofrom : values)
  {
    values[0] = 0;
    CHECK_EQ(device_int(values), 1);
  }
  CHECK_EQ(values[0], 1);
}

// Without the requirement, the compiler has put it in the image.
CASE(a_global_keeps_its_copy_on_the_device) {
  entered = 10;
  CHECK_EQ(device_int(&entered), 1);
#pragma omp target update to(entered)
  CHECK_EQ(device_int(&entered), 10);
  set_device_int(&entered, 11);
#pragma omp target update from(entered)
  CHECK_EQ(entered, 11);
}

CASE(a_region_writes_the_hosts_data) {
  int values[4] = {1};
#pragma omp target map(to : values)
  values[1] = values[0] + 1;
  CHECK_EQ(values[1], 2);
}

CASE(a_region_follows_pointers_that_are_not_mapped) {
  struct Node { int value; struct Node *next; } last = {2}, *head = malloc(sizeof *head);
  *head = (struct Node){1, &last};
#pragma omp target
  head->next->value += head->value;
  CHECK_EQ(last.value, 3);
}

CASE(a_region_reaches_a_link_variable) {
  linked = 20;
#pragma omp target map(linked)
  linked++;
  CHECK_EQ(linked, 21);
}

CASE(firstprivate_still_copies) {
  int values[4] = {1}, seen;
#pragma omp target firstprivate(values) map(from : seen)
  seen = ++values[0];
  CHECK(seen == 2 && values[0] == 1);
}
