// What `cargo xtask bench kernels` asks of each way to run a kernel on the host's processors.
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { GROUP = 256, TILE = 16 };

// Every contender works on the same kind of memory, in place.
typedef struct {
  float *a, *b, *c;
  size_t length;
} arrays;

// Returns whether it has grids and barriers. If not, it runs only the triad.
bool start(arrays all, const char *kernels_file);

// Each of these waits for its kernel.
void run_empty(size_t groups, size_t group_size);
void run_triad(size_t length, bool is_masked);
void run_product(size_t order);

// Makes `a` readable on the host.
void fetch(void);
