// Copying and filling device memory.
#include "device.h"

enum { COUNT = 120, BYTES = COUNT * sizeof(int) };

static int numbers[COUNT], result[COUNT];

// A block that holds 1, 2, 3... if `step` is 1, and zeros if it is 0.
static int *new_block(int device, int step) {
  int *block = omp_target_alloc(BYTES, device);
  FILL(numbers, COUNT, (i + 1) * step);
  upload(block, numbers, BYTES, device);
  return block;
}

// Runs `check` for every direction: host, one device and another, with the host under both its numbers.
static void in_every_direction(void (*check)(int *to, int *from, int to_device, int from_device)) {
  const int devices[4] = {HOST, -1, 0, SECOND};
  for (int to = 0; to < 4; to++)
    for (int from = 0; from < 4; from++)
      check(new_block(devices[to], 0), new_block(devices[from], 1), devices[to], devices[from]);
}

static void copy_with_offsets(int *to, int *from, int to_device, int from_device) {
  CHECK_EQ(omp_target_memcpy(to, from, 40, 8, BYTES - 40, to_device, from_device), 0);
  download(result, to, BYTES, to_device);
  CHECK_EACH(result, COUNT, i >= 2 && i < 12 ? COUNT - 11 + i : 0);
}

CASE(a_copy_with_offsets) { in_every_direction(copy_with_offsets); }

// Copies 2x3x2 elements from [1][2][3] of a 4x5x6 array to [2][0][1] of a 5x6x4 one.
#define BOX sizeof(int), 3, (size_t[]){2, 3, 2}, (size_t[]){2, 0, 1}, (size_t[]){1, 2, 3}, \
            (size_t[]){5, 6, 4}, (size_t[]){4, 5, 6}

static int after_box_copy(int index) {
  int plane = index / 24 - 2, row = index / 4 % 6, column = index % 4 - 1;
  bool inside = plane >= 0 && plane < 2 && row < 3 && column >= 0 && column < 2;
  return inside ? (plane + 1) * 30 + (row + 2) * 6 + (column + 3) + 1 : 0;
}

static void copy_box(int *to, int *from, int to_device, int from_device) {
  CHECK_EQ(omp_target_memcpy_rect(to, from, BOX, to_device, from_device), 0);
  download(result, to, BYTES, to_device);
  CHECK_EACH(result, COUNT, after_box_copy(i));
}

CASE(a_box) { in_every_direction(copy_box); }

CASE(rectangles_of_one_and_of_five_dimensions) {
  int *block = new_block(DEVICE, 1);
  size_t three = 3, one = 1, last = COUNT - 3, all = COUNT;
  CHECK(!omp_target_memcpy_rect(result, block, 4, 1, &three, &one, &last, &all, &all, HOST, DEVICE));
  CHECK_EACH(result, COUNT, i >= 1 && i < 4 ? COUNT - 3 + i : 0);

  size_t volume[5] = {2, 1, 2, 1, 2}, origin[5] = {0}, shape[5] = {2, 2, 2, 2, 4};
  FILL(result, COUNT, 0);
  CHECK(!omp_target_memcpy_rect(result, block, 4, 5, volume, origin, origin, shape, shape, HOST, DEVICE));
  CHECK_EACH(result, COUNT, i < 64 && (i & 0b10110) == 0 ? i + 1 : 0);
}

CASE(null_pointers_ask_for_the_number_of_dimensions) {
  CHECK(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, 0, HOST) >= 3);
  CHECK(omp_target_memcpy_rect_async(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, 0, HOST, 0, NULL) >= 3);
}

CASE(a_copy_of_no_bytes_succeeds) {
  CHECK_EQ(omp_target_memcpy(result, new_block(DEVICE, 1), 0, 0, 0, HOST, DEVICE), 0);
  CHECK_EACH(result, COUNT, 0);
}

CASE(a_large_copy_between_devices) {
  enum { LARGE = 5000011 };
  int *host = malloc(LARGE * sizeof *host);
  int *first = omp_target_alloc(LARGE * sizeof *host, 0);
  int *second = omp_target_alloc(LARGE * sizeof *host, SECOND);
#pragma omp target teams distribute parallel for is_device_ptr(first) device(0)
  FILL(first, LARGE, i);
  CHECK_EQ(omp_target_memcpy(second, first, LARGE * sizeof *host, 0, 0, SECOND, 0), 0);
  download(host, second, LARGE * sizeof *host, SECOND);
  CHECK_EACH(host, LARGE, i);
}

CASE(memset_fills_exactly_its_bytes_with_the_low_byte) {
  char *block = (char *)new_block(DEVICE, 0);
  CHECK_EQ(omp_target_memset(block + 3, 0x1a5, 10, DEVICE), block + 3);
  CHECK_EQ(omp_target_memset(block, 1, 0, DEVICE), block);
  download(result, block, BYTES, DEVICE);
  CHECK_EACH((unsigned char *)result, BYTES, i >= 3 && i < 13 ? 0xa5 : 0);
}

CASE(taskwait_waits_for_an_asynchronous_copy) {
  CHECK_EQ(omp_target_memcpy_async(result, new_block(DEVICE, 1), 16, 4, 8, HOST, DEVICE, 0, NULL), 0);
#pragma omp taskwait
  CHECK_EACH(result, COUNT, i >= 1 && i < 5 ? i + 2 : 0);
}

// The gate opens only after everything is issued, so whatever ignores its dependence runs too early.
CASE(dependence_objects_order_asynchronous_routines) {
  int *first = new_block(0, 0), *second = new_block(SECOND, 1), *third = new_block(0, 0);
  omp_depend_t order;
  omp_event_handle_t gate = 0;
#pragma omp depobj(order) depend(inout : result)
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task detach(gate) depend(depobj : order)
    {}
#pragma omp task depend(depobj : order)
    {
      FILL(numbers, COUNT, i + 1);
      upload(first, numbers, BYTES, 0);
    }
    CHECK_EQ(omp_target_memset_async(second, 0, BYTES, SECOND, 1, &order), second);
    CHECK_EQ(omp_target_memcpy_rect_async(second, first, BOX, SECOND, 0, 1, &order), 0);
    CHECK_EQ(omp_target_memcpy_async(third, second, BYTES, 0, 0, 0, SECOND, 1, &order), 0);

    download(result, second, BYTES, SECOND);
    CHECK_EACH(result, COUNT, i + 1);
    omp_fulfill_event(gate);
#pragma omp task depend(depobj : order)
    download(result, third, BYTES, 0);
  }
  CHECK_EACH(result, COUNT, after_box_copy(i));
}
