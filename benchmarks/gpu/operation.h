// What a contender can do, for a worker or host_time.c to time.
#pragma once
#include "common.h"

typedef struct {
  const char *name;
  void (*repeat)(long count);
  // Optional, and never timed.
  void (*prepare)(void);
  void (*check)(void);
} operation;

// Set by `main`.
extern data_sizes sizes;

// Each contender defines these. `start` runs one kernel, and returns a function of the library under test.
void *start(void);
void stop(void);
// Ends with one that has no name.
extern const operation launch_operations[];

static inline const operation *find_launch(const char *name) {
  for (const operation *candidate = launch_operations; candidate->name; candidate++)
    if (strcmp(candidate->name, name) == 0) return candidate;
  return NULL;
}

static inline void prepare_and_check(const operation *operation) {
  if (operation->prepare) operation->prepare();
  operation->repeat(1);
  if (operation->check) operation->check();
}

static inline void expect(bool holds, const char *what) {
  if (!holds) errx(1, "wrong result: %s", what);
}
