// `target update`, contiguous and strided.
#include "device.h"

enum { ROWS = 6, COLUMNS = 8, CELLS = ROWS * COLUMNS };

static int line[CELLS], grid[ROWS][COLUMNS], box[3][4][4];

// Maps an array and leaves 1, 2, 3... on the device and zeros on the host.
static void map_numbered(void *array) {
  int *cells = array;
  FILL(cells, CELLS, i + 1);
#pragma omp target enter data map(to : cells[0 : CELLS])
  FILL(cells, CELLS, 0);
}

static bool in_section(int index, int first, int count, int step) {
  return index >= first && (index - first) % step == 0 && (index - first) / step < count;
}

CASE(from_a_section) {
  map_numbered(line);
#pragma omp target update from(line[5 : 7])
  CHECK_EACH(line, CELLS, in_section(i, 5, 7, 1) ? i + 1 : 0);
}

CASE(to_a_section) {
  map_numbered(line);
#pragma omp target update to(line[5 : 7])
  for (int i = 0; i < CELLS; i++)
    CHECK_EQ(device_int(&line[i]), in_section(i, 5, 7, 1) ? 0 : i + 1);
}

CASE(both_ways_in_one_construct) {
  int *low = line, *high = line + 4;
  map_numbered(line);
#pragma omp target update to(low[0 : 4]) from(high[0 : 4])
  CHECK_EACH(line, CELLS, in_section(i, 4, 4, 1) ? i + 1 : 0);
  CHECK(device_int(&line[3]) == 0 && device_int(&line[4]) == 5);
}

CASE(nearby_sections_leave_the_gap) {
  int *low = line, *high = line + 5;
  map_numbered(line);
#pragma omp target update from(low[0 : 4], high[0 : 4])
  CHECK_EACH(line, CELLS, i < 9 && i != 4 ? i + 1 : 0);
}

CASE(absent_data_is_left_alone) {
  int value = 1;
#pragma omp target update from(value)
#pragma omp target update to(value)
  CHECK_EQ(value, 1);
  CHECK(!is_present(&value));
}

//! needs.devices = 2
CASE(nothing_moves_for_no_length_a_false_if_or_another_device) {
  int none = 0;
  map_numbered(line);
#pragma omp target update from(line[3 : none])
#pragma omp target update from(line) if (none)
#pragma omp target update from(line) device(1)
#pragma omp target update from(line) device(HOST)
  CHECK_EACH(line, CELLS, 0);
}

CASE(the_source_may_change_as_soon_as_the_update_returns) {
  map_numbered(line);
  for (int round = 1; round <= 100; round++) {
    line[0] = round;
#pragma omp target update to(line)
    line[0] = -1;
    CHECK_EQ(device_int(&line[0]), round);
  }
}

//! skip.clang-19 = "it drops the stride of a one-dimensional section"
CASE(every_third_element) {
  map_numbered(line);
#pragma omp target update from(line[0 : 16 : 3])
  CHECK_EACH(line, CELLS, in_section(i, 0, 16, 3) ? i + 1 : 0);
}

//! skip.clang-19 = "it drops the stride of a one-dimensional section"
CASE(a_stride_from_an_offset) {
  map_numbered(line);
#pragma omp target update from(line[7 : 5 : 4])
  CHECK_EACH(line, CELLS, in_section(i, 7, 5, 4) ? i + 1 : 0);
}

//! skip.clang-19 = "it drops the stride of a one-dimensional section"
CASE(a_stride_to_the_device) {
  map_numbered(line);
#pragma omp target update to(line[2 : 10 : 5])
  for (int i = 0; i < CELLS; i++)
    CHECK_EQ(device_int(&line[i]), in_section(i, 2, 10, 5) ? 0 : i + 1);
}

//! skip.clang-19 = "it drops the stride of a one-dimensional section"
CASE(a_stride_over_single_bytes) {
  char bytes[32];
  FILL(bytes, 32, 1);
#pragma omp target enter data map(to : bytes)
  FILL(bytes, 32, 0);
#pragma omp target update from(bytes[3 : 6 : 4])
  CHECK_EACH(bytes, 32, in_section(i, 3, 6, 4));
}

CASE(a_block_of_a_grid) {
  map_numbered(grid);
#pragma omp target update from(grid[1 : 3][2 : 4])
  CHECK_EACH((int *)grid, CELLS,
             in_section(i / COLUMNS, 1, 3, 1) && in_section(i % COLUMNS, 2, 4, 1) ? i + 1 : 0);
}

CASE(a_column_of_a_grid) {
  map_numbered(grid);
#pragma omp target update from(grid[0 : ROWS][5 : 1])
  CHECK_EACH((int *)grid, CELLS, i % COLUMNS == 5 ? i + 1 : 0);
}

CASE(strides_in_both_dimensions) {
  map_numbered(grid);
#pragma omp target update from(grid[0 : 3 : 2][1 : 3 : 3])
  CHECK_EACH((int *)grid, CELLS,
             in_section(i / COLUMNS, 0, 3, 2) && in_section(i % COLUMNS, 1, 3, 3) ? i + 1 : 0);
}

//! skip.clang-19 = "it counts the offset in rows but does not pass their size"
//! skip.clang-22 = "it counts the offset in rows but does not pass their size"
CASE(strided_rows_from_an_offset) {
  map_numbered(grid);
#pragma omp target update from(grid[1 : 2 : 2][2 : 3 : 2])
  CHECK_EACH((int *)grid, CELLS,
             in_section(i / COLUMNS, 1, 2, 2) && in_section(i % COLUMNS, 2, 3, 2) ? i + 1 : 0);
}

CASE(a_block_of_a_box) {
  map_numbered(box);
#pragma omp target update from(box[1 : 2][1 : 2][0 : 2 : 2])
  CHECK_EACH((int *)box, CELLS, i / 16 >= 1 && in_section(i / 4 % 4, 1, 2, 1) && i % 2 == 0 ? i + 1 : 0);
}

CASE(a_strided_and_a_plain_item_in_one_construct) {
  map_numbered(line);
  map_numbered(grid);
#pragma omp target update from(grid[0 : 2][0 : 2], line[1 : 2])
  CHECK_EACH((int *)grid, CELLS, i / COLUMNS < 2 && i % COLUMNS < 2 ? i + 1 : 0);
  CHECK_EACH(line, CELLS, in_section(i, 1, 2, 1) ? i + 1 : 0);
}
