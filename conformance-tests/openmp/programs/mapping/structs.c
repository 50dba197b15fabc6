// Structures that are mapped member by member.
#include "device.h"

typedef struct {
  int before, input, gap, output, after;
} Record;

typedef struct {
  char tag;
  Record first, second;
  int samples[8];
} Nested;

CASE(each_member_has_its_own_map_type) {
  Record record = {1, 2, 3, 4, 5};
#pragma omp target map(to : record.input) map(from : record.output)
  {
    record.output = record.input * 10;
    record.input = 0;
  }
  CHECK_EACH((int *)&record, 5, i == 3 ? 20 : i + 1);
  CHECK(!is_present(&record.input) && !is_present(&record.output));
}

CASE(bytes_between_members_are_not_written) {
  Record record = {1, 2, 3, 4, 5};
#pragma omp target data map(tofrom : record.input, record.output)
  record = (Record){-1, -1, -1, -1, -1};
  CHECK_EACH((int *)&record, 5, i % 2 ? i + 1 : -1);
}

CASE(members_keep_their_distance) {
  Record record = {0};
#pragma omp target data map(to : record.output, record.input)
  {
    CHECK_EQ((int *)device_address(&record.output) - (int *)device_address(&record.input), 2);
    CHECK(!is_present(&record.before) && !is_present(&record.after));
  }
}

CASE(nested_members_and_sections) {
  Nested nested = {.tag = 'n', .first.input = 3, .second.input = 4};
#pragma omp target map(to : nested.first.input) map(tofrom : nested.second, nested.samples[2 : 3])
  {
    nested.second.output = nested.first.input * nested.second.input;
    nested.samples[2] = nested.samples[4] = 1;
  }
  CHECK_EQ(nested.tag, 'n');
  CHECK_EQ(nested.second.output, 12);
  CHECK_EACH(nested.samples, 8, i == 2 || i == 4);
  CHECK(!is_present(&nested.second));
}

CASE(members_through_a_pointer) {
  Record *record = calloc(1, sizeof *record);
  record->input = 6;
#pragma omp target map(to : record->input) map(from : record->output)
  record->output = record->input + 1;
  CHECK_EQ(record->output, 7);
  CHECK(!is_present(&record->input));
}

CASE(members_of_a_present_structure_are_not_copied) {
  Record record = {.input = 1};
#pragma omp target data map(to : record)
  {
    record.input = 2;
#pragma omp target map(to : record.input) map(from : record.output)
    record.output = record.input;
    CHECK_EQ(record.output, 0);
    CHECK_EQ(device_int(&record.output), 1);
  }
  CHECK(!is_present(&record));
}

CASE(always_applies_to_one_member) {
  Record record = {0};
#pragma omp target data map(to : record)
  {
    record.input = record.output = 1;
#pragma omp target data map(always, to : record.input) map(to : record.output)
    {
      CHECK_EQ(device_int(&record.input), 1);
      CHECK_EQ(device_int(&record.output), 0);
    }
  }
}

CASE(members_count_once_together) {
  Record record = {0};
  for (int i = 0; i < 2; i++) {
#pragma omp target enter data map(to : record.input, record.output)
  }
  set_device_int(&record.input, 1);
  set_device_int(&record.output, 2);
  for (int i = 0; i < 2; i++) {
    CHECK_EQ(record.output, 0);
#pragma omp target exit data map(from : record.input, record.output)
  }
  CHECK(record.input == 1 && record.output == 2);
  CHECK(!is_present(&record.input));
}

CASE(deleting_members_drops_every_count) {
  Record record = {0};
  for (int i = 0; i < 3; i++) {
#pragma omp target enter data map(to : record.input, record.output)
  }
#pragma omp target exit data map(delete : record.input, record.output)
  CHECK(!is_present(&record.input) && !is_present(&record.output));
}

CASE(an_implicit_map_uses_the_members_that_are_present) {
  Record record = {1, 2, 3, 4, 5};
#pragma omp target data map(to : record.input) map(from : record.output)
#pragma omp target
  record.output = record.input * 10;
  CHECK_EACH((int *)&record, 5, i == 3 ? 20 : i + 1);
}

// OpenMP leaves the choice open.
CASE(an_implicit_map_over_two_mappings_uses_the_lower) {
  Record record = {1, 2, 3, 4, 5};
  int seen = 0;
#pragma omp target enter data map(to : record.input)
#pragma omp target enter data map(to : record.output)
  set_device_int(&record.input, 20);
#pragma omp target map(from : seen)
  seen = record.input;
  CHECK_EQ(seen, 20);
}

CASE(an_update_of_members_leaves_the_others) {
  Record record = {1, 2, 3, 4, 5};
#pragma omp target data map(to : record)
  {
    record = (Record){0};
#pragma omp target update from(record.input, record.output)
  }
  CHECK_EACH((int *)&record, 5, i % 2 ? i + 1 : 0);
}

CASE(a_member_is_as_aligned_as_on_the_host) {
  struct {
    char skipped[3], first;
    _Alignas(16) int vector[4];
  } mixed = {0};
#pragma omp target data map(to : mixed.first, mixed.vector)
  CHECK_EQ((uintptr_t)device_address(mixed.vector) % 16, 0);
}

CASE(over_aligned_types_keep_their_alignment) {
  static struct { _Alignas(128) int value; } lines[16];
  static struct { _Alignas(4096) int value; } pages[4];
  for (int i = 0; i < 16; i++) {
#pragma omp target enter data map(to : lines[i : 1], pages[i % 4 : 1])
    CHECK_EQ((uintptr_t)device_address(&lines[i]) % 128, 0);
    CHECK_EQ((uintptr_t)device_address(&pages[i % 4]) % 4096, 0);
  }
}
