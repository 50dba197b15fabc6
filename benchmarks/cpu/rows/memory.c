// Allocation churn, and rectangular and device-to-device copies.
#include "../rows.h"

enum { LIVE = 256 };
#define HOST omp_get_initial_device()

static unsigned next_random(void) {
  static unsigned state = 1;
  return (state = state * 1664525 + 1013904223) >> 8;
}

// From 16 bytes to 128 KiB, with each power of two as likely as the next.
static size_t random_size(void) {
  size_t least = 16 << next_random() % 13;
  return least + next_random() % least;
}

ROW(alloc_churn) {
  void *blocks[LIVE] = {0};
  while (again(timer)) {
    void **block = &blocks[next_random() % LIVE];
    omp_target_free(*block, 0);
    EXPECT(*block = omp_target_alloc(random_size(), 0));
  }
  for (int k = 0; k < LIVE; k++) {
    for (int other = 0; other < k; other++) EXPECT(!blocks[k] || blocks[k] != blocks[other]);
    omp_target_free(blocks[k], 0);
  }
}

ROW(map_churn) {
  char (*host)[128 << 10] = malloc(LIVE * sizeof *host);
  void *floor_blocks[LIVE] = {0};
  size_t sizes[LIVE] = {0};
  while (again(timer)) {
    int k = next_random() % LIVE;
    [[maybe_unused]] char *p = host[k];
#pragma omp target exit data map(release: p[0:sizes[k]])
    sizes[k] = random_size();
#pragma omp target enter data map(alloc: p[0:sizes[k]])
    if (!OFFLOADS) omp_target_free(floor_blocks[k], 0), floor_blocks[k] = omp_target_alloc(sizes[k], 0);
  }
#ifndef FLOOR
  for (int k = 0; k < LIVE; k++) EXPECT(!sizes[k] || omp_target_is_present(host[k] + sizes[k] - 1, 0));
#endif
}

static double *counting(size_t length) {
  double *numbers = malloc(length * sizeof *numbers);
  for (size_t k = 0; k < length; k++) numbers[k] = k;
  return numbers;
}

// Copies a block of a square grid to a dense array on the device.
static void time_rectangle(Timer *timer, size_t rows, size_t columns) {
  enum { SIDE = 500 };
  size_t volume[] = {rows, columns}, origin[] = {0, 0}, corner[] = {3, 5}, shape[] = {SIDE, SIDE};
  size_t bytes = rows * columns * sizeof(double);
  double *grid = counting(SIDE * SIDE), *block = omp_target_alloc(bytes, 0), *back = malloc(bytes);
  while (again(timer))
    EXPECT(!omp_target_memcpy_rect(block, grid, sizeof(double), 2, volume, origin, corner, volume, shape, 0, HOST));
  EXPECT(!omp_target_memcpy(back, block, bytes, 0, 0, HOST, 0));
  for (size_t k = 0; k < rows * columns; k++) EXPECT(back[k] == (3 + k / columns) * SIDE + 5 + k % columns);
}

ROW(rect_halo_256x2) { time_rectangle(timer, 256, 2); }
ROW(rect_tile_16x16) { time_rectangle(timer, 16, 16); }
ROW(rect_block_256x256) { time_rectangle(timer, 256, 256); }

static void time_device_to_device(Timer *timer, size_t bytes) {
  size_t length = bytes / sizeof(double);
  double *host = counting(length), *from = omp_target_alloc(bytes, 0), *to = omp_target_alloc(bytes, 1);
  EXPECT(!omp_target_memcpy(from, host, bytes, 0, 0, 0, HOST));
  memset(host, 0, bytes);
  while (again(timer)) EXPECT(!omp_target_memcpy(to, from, bytes, 0, 0, 1, 0));
  EXPECT(!omp_target_memcpy(host, to, bytes, 0, 0, HOST, 1));
  for (size_t k = 0; k < length; k++) EXPECT(host[k] == k);
}

ROW(device_to_device_512_bytes) { time_device_to_device(timer, 512); }
ROW(device_to_device_256KiB) { time_device_to_device(timer, 256 << 10); }
ROW(device_to_device_32MiB) { time_device_to_device(timer, 32 << 20); }
