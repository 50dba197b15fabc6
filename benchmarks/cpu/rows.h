// Makes a program of one file in rows/. It prints "name nanoseconds" for the row that it is given, or for all.
#pragma once
#include <string.h>

#include "check.h"
#include "floor.h"
#include "timer.h"

static struct { const char *name; void (*run)(Timer *); } rows[32];
static int row_count;

// `cargo xtask bench` finds rows by the lines that start with this.
#define ROW(row)                                             \
  static void row(Timer *);                                  \
  __attribute__((constructor)) static void add_##row(void) { \
    rows[row_count].name = #row;                             \
    rows[row_count++].run = row;                             \
  }                                                          \
  static void row(Timer *timer)

int main(int argc, char **argv) {
  expect_a_device();
  int found = 0;
  for (int i = 0; i < row_count; i++) {
    if (argc > 1 && strcmp(argv[1], rows[i].name)) continue;
    Timer timer = {0};
    rows[i].run(&timer);
    printf("%s %.1f\n", rows[i].name, timer.best);
    found = 1;
  }
  if (!found) fprintf(stderr, "there is no row %s\n", argv[1]);
  return !found;
}
