// Attached pointers, and pointers that a region finds through the present table.
#include "device.h"

typedef struct {
  int count;
  int *data;
  int checksum;
} Vector;

static int storage[8] = {0, 1, 2, 3, 4, 5, 6, 7};

CASE(the_host_pointer_survives_the_copy_back) {
  Vector vector = {8, storage, 0};
#pragma omp target map(vector, vector.data[0 : 8])
  for (int i = 0; i < vector.count; i++)
    vector.checksum += vector.data[i]++;
  CHECK_EQ(vector.data, storage);
  CHECK_EQ(vector.checksum, 28);
  CHECK_EACH(storage, 8, i + 1);
  CHECK(!is_present(&vector) && !is_present(storage));
}

CASE(a_member_and_a_pointee_without_their_structure) {
  Vector vector = {8, storage, 0};
#pragma omp target map(to : vector.count) map(vector.data[0 : 8])
  FILL(vector.data, vector.count, -i);
  CHECK_EQ(vector.data, storage);
  CHECK_EACH(storage, 8, -i);
}

CASE(a_section_with_an_offset_attaches_its_base) {
  Vector vector = {8, storage, 0};
#pragma omp target data map(vector, vector.data[5 : 2])
  CHECK_EQ(device_pointer(&vector.data), (int *)device_address(&storage[5]) - 5);
  CHECK_EQ(vector.data, storage);
}

CASE(update_from_keeps_the_host_pointer) {
  Vector vector = {8, storage, 0};
#pragma omp target enter data map(to : vector, vector.data[0 : 8])
  set_device_int(&vector.count, 1);
  set_device_int(&vector.checksum, 2);
#pragma omp target update from(vector)
  CHECK(vector.count == 1 && vector.checksum == 2);
  CHECK_EQ(vector.data, storage);
}

CASE(update_to_keeps_the_device_pointer) {
  Vector vector = {8, storage, 0};
#pragma omp target enter data map(to : vector, vector.data[0 : 8])
  vector.count = 1, vector.checksum = 2;
#pragma omp target update to(vector)
  CHECK(device_int(&vector.count) == 1 && device_int(&vector.checksum) == 2);
  CHECK_EQ(device_pointer(&vector.data), device_address(storage));
}

CASE(always_keeps_both_pointers) {
  Vector vector = {8, storage, 0};
#pragma omp target enter data map(to : vector, vector.data[0 : 8])
  vector.count = 3;
  storage[3] = -1;
#pragma omp target map(always, tofrom : vector)
  vector.checksum = vector.data[vector.count];
  CHECK_EQ(vector.checksum, 3);
  CHECK_EQ(vector.data, storage);
}

CASE(a_new_pointee_attaches_to_a_present_structure) {
  int other[8] = {0};
  Vector vector = {8, storage, 0};
#pragma omp target enter data map(to : vector)
  for (int round = 0; round < 4; round++) {
    vector.data = round % 2 ? other : storage;
#pragma omp target data map(to : vector.data[0 : 8])
    CHECK_EQ(device_pointer(&vector.data), device_address(vector.data));
  }
#pragma omp target exit data map(from : vector)
  CHECK_EQ(vector.data, other);
}

CASE(a_pointee_that_moved_on_the_device_attaches_again) {
  Vector vector = {8, storage, 0};
#pragma omp target enter data map(to : vector)
  for (int round = 0; round < 4; round++) {
#pragma omp target data map(to : vector.data[0 : 8])
    CHECK_EQ(device_pointer(&vector.data), device_address(storage));
    // Takes the block that the pointee has just given up.
    CHECK(omp_target_alloc(sizeof storage, DEVICE));
  }
}

CASE(a_new_structure_attaches_to_a_present_pointee) {
  Vector vector = {8, storage, 0};
#pragma omp target data map(to : storage)
  for (int round = 0; round < 2; round++) {
#pragma omp target data map(vector, vector.data[0 : 8])
    CHECK_EQ(device_pointer(&vector.data), device_address(storage));
    CHECK_EQ(vector.data, storage);
    CHECK(is_present(storage));
  }
}

CASE(attachments_end_with_their_structure) {
  Vector vector = {8, storage, 0};
#pragma omp target data map(vector, vector.data[0 : 8])
  CHECK_EQ(device_pointer(&vector.data), device_address(storage));
#pragma omp target map(vector)
  vector.data = NULL;
  CHECK_EQ(vector.data, NULL);
}

CASE(a_chain_of_structures) {
  Vector vector = {8, storage, 0};
  struct { int id; Vector *vector; } owner = {1, &vector};
#pragma omp target map(owner, owner.vector[0 : 1], owner.vector->data[0 : 8])
  owner.vector->checksum = owner.vector->data[7] + owner.id;
  CHECK_EQ(vector.checksum, 8);
  CHECK(owner.vector == &vector && vector.data == storage);
  CHECK(!is_present(&owner) && !is_present(&vector) && !is_present(storage));
}

CASE(pointer_to_pointers) {
  int *table[4], **rows = table;
  FILL(table, 4, &storage[6 - 2 * i]);
#pragma omp target enter data map(to : rows[0 : 4])
  for (int row = 0; row < 4; row++) {
#pragma omp target enter data map(to : rows[row][0 : 2])
  }
#pragma omp target
  for (int row = 0; row < 4; row++)
    rows[row][0] = rows[row][1] = row;
  CHECK_EACH(storage, 8, i);
  for (int row = 0; row < 4; row++) {
#pragma omp target exit data map(from : rows[row][0 : 2])
  }
#pragma omp target exit data map(from : rows[0 : 4])
  CHECK_EACH(storage, 8, 3 - i / 2);
  CHECK_EACH(table, 4, &storage[6 - 2 * i]);
  CHECK(!is_present(table));
}

static uintptr_t seen_by_a_region(int *pointer) {
  uintptr_t seen;
#pragma omp target map(from : seen)
  seen = (uintptr_t)pointer;
  return seen;
}

CASE(a_pointer_into_a_mapping_is_translated) {
#pragma omp target data map(to : storage[2 : 4])
  for (int i = 2; i < 6; i++)
    CHECK_EQ(seen_by_a_region(&storage[i]), device_address(&storage[i]));
  CHECK(!is_present(&storage[2]));
}

CASE(a_pointer_between_two_mappings_goes_with_the_second) {
  int *low = storage, *high = storage + 4;
#pragma omp target data map(to : low[0 : 4], high[0 : 4])
  CHECK_EQ(seen_by_a_region(high), device_address(high));
}

CASE(an_unmapped_pointer_keeps_its_value) {
  CHECK_EQ(seen_by_a_region(storage), storage);
  CHECK_EQ(seen_by_a_region(NULL), NULL);
}

CASE(a_zero_length_section_finds_a_mapping_but_makes_none) {
  int *pointer = storage + 1, none = 0;
#pragma omp target data map(pointer[0 : none])
  CHECK(!is_present(pointer));
#pragma omp target data map(storage)
  {
#pragma omp target map(pointer[0 : none])
    pointer[2] = -1;
    CHECK_EQ(storage[3], 3);
  }
  CHECK_EQ(storage[3], -1);
}

CASE(a_zero_length_section_attaches) {
  Vector vector = {8, storage, 0};
#pragma omp target data map(to : storage)
#pragma omp target data map(vector, vector.data[0 : 0])
  CHECK_EQ(device_pointer(&vector.data), device_address(storage));
}

CASE(an_empty_vector_stays_null) {
  Vector vector = {0, NULL, 0};
#pragma omp target map(vector, vector.data[0 : vector.count])
  vector.checksum = vector.data == NULL;
  CHECK_EQ(vector.checksum, 1);
  CHECK_EQ(vector.data, NULL);
}
