// The stream triad, a[i] = b[i] + TRIAD_SCALE * c[i], on whole numbers so that every result is exact.
#pragma once

#define TRIAD_SCALE 3.0
#define TRIAD_B(i) ((double)(i))
#define TRIAD_C(i) ((double)((i) % 7 + 1))

// In device memory.
typedef struct {
  double *a, *b, *c;
} triad_arrays;

// Allocates them the first time.
triad_arrays *get_triad_arrays(void);
void check_triad(void);
void free_triad_arrays(void);
