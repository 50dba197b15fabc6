// `requires unified_shared_memory`: these cases do rely on the device sharing the host's memory.
//! needs.pageable-memory = true
#include "device.h"

#pragma omp requires unified_shared_memory

int entered = 1, linked = 2;
#pragma omp declare target enter(entered)
#pragma omp declare target link(linked)

CASE(a_region_follows_host_pointers) {
  struct Node { int value; struct Node *next; } *head = NULL;
  for (int i = 1; i <= 4; i++) {
    struct Node *node = malloc(sizeof *node);
    *node = (struct Node){i, head};
    head = node;
  }
  CHECK(omp_target_is_accessible(head, sizeof *head, DEVICE));
#pragma omp target
  for (struct Node *node = head; node->next; node = node->next)
    node->next->value += node->value;
  CHECK_EQ(head->next->next->next->value, 10);
}

CASE(a_map_makes_no_copy) {
  int values[4] = {0}, *pointer = values;
#pragma omp target data map(to : values) use_device_ptr(pointer)
  {
    CHECK_EQ(pointer, values);
    values[0] = 1;
#pragma omp target map(to : values)
    values[1] = values[0] + 1;
    CHECK_EQ(values[1], 2);
  }
}

CASE(close_makes_a_copy) {
  int values[4] = {1};
#pragma omp target data map(close, tofrom : values)
  {
    values[0] = 0;
#pragma omp target
    values[1] = values[0] + 1;
    CHECK_EQ(values[1], 0);
  }
  CHECK(values[0] == 1 && values[1] == 2);
}

CASE(a_close_structure_keeps_pointing_at_host_data) {
  int values[4] = {0};
  struct { int *data; } holder = {values};
#pragma omp target map(close, tofrom : holder)
  holder.data[3] = 1;
  CHECK(holder.data == values && values[3] == 1);
}

CASE(attaching_leaves_the_host_pointer_alone) {
  int values[4] = {0};
  struct { int *data; } holder = {values};
#pragma omp target data map(holder, holder.data[0 : 4])
  {
    CHECK_EQ(holder.data, values);
#pragma omp target
    holder.data[3] = 1;
    CHECK_EQ(values[3], 1);
  }
}

CASE(globals_are_the_hosts_on_every_device) {
  entered = 10, linked = 20;
  for (int device = 0; device <= SECOND; device++) {
#pragma omp target device(device)
    entered++, linked++;
  }
  CHECK(entered == 11 + SECOND && linked == 21 + SECOND);
}

CASE(firstprivate_still_copies) {
  int values[4] = {1}, seen;
#pragma omp target firstprivate(values) map(from : seen)
  seen = ++values[0];
  CHECK(seen == 2 && values[0] == 1);
}

CASE(updates_change_nothing) {
  int values[4] = {1};
#pragma omp target data map(values)
  {
    values[0] = 2;
#pragma omp target update from(values)
  }
  CHECK_EQ(values[0], 2);
}

CASE(present_is_satisfied_on_entry) {
  int values[4] = {0};
#pragma omp target enter data map(to : values)
#pragma omp target enter data map(present, to : values)
#pragma omp target exit data map(present, from : values)
}

CASE(present_is_satisfied_in_a_region) {
  int values[4] = {0};
#pragma omp target data map(values)
  {
#pragma omp target map(present, tofrom : values)
    values[0]++;
#pragma omp target defaultmap(present : aggregate)
    values[0]++;
  }
  CHECK_EQ(values[0], 2);
}

CASE(present_is_satisfied_in_an_update) {
  int values[4] = {1};
#pragma omp target data map(values)
  {
#pragma omp target update to(present : values)
#pragma omp target update from(present : values)
  }
  CHECK_EQ(values[0], 1);
}
