// The rows that `compare` measures, and how it prints them.
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { DRIVER, OL, OPENMP, LLVM, CONTENDER_COUNT };
enum { MOST_SAMPLES = 64 };

typedef struct {
  double seconds[MOST_SAMPLES];
  int count;
  bool has_failed;
} samples;

typedef enum { MICROSECONDS, MILLISECONDS, GIGABYTES_PER_SECOND } unit;

typedef struct {
  const char *operation;
  // Repetitions in one sample of a full run.
  long count;
  unit unit;
  // What one repetition moves, for a rate.
  size_t bytes;
  // The most that ol*'s time, or the least that its rate, should be of the driver's. 0 if there is no aim.
  double aim;
  samples samples[CONTENDER_COUNT];
} row;

void print_table(row *rows, size_t count);
