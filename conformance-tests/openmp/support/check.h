// Named cases and their checks. A program runs as `program CASE [LIBRARY...]`.
// Failed checks go to stdout with status 2: stderr and status 1 belong to the runtime.
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FAIL(format, ...)                                                                                \
  (dprintf(STDOUT_FILENO, "%s:%d: " format "\n", __FILE__, __LINE__, __VA_ARGS__), _exit(2))

#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))

// For integers, pointers and whole floating-point numbers.
#define CHECK_EQ(actual, expected)                                                                       \
  do {                                                                                                   \
    long long actual_ = (long long)(actual), expected_ = (long long)(expected);                          \
    if (actual_ != expected_)                                                                            \
      FAIL("%s is %lld, but %s is %lld", #actual, actual_, #expected, expected_);                        \
  } while (0)

// Checks the first `count` elements against an expression in their index, `i`.
#define CHECK_EACH(array, count, expected)                                                               \
  for (int i = 0; i < (count); i++)                                                                      \
    if ((array)[i] != (expected))                                                                        \
  FAIL("%s[%d] is %lld, but %s is %lld", #array, i, (long long)(array)[i], #expected, (long long)(expected))

// Sets the first `count` elements to an expression in their index, `i`.
#define FILL(array, count, value)                                                                        \
  for (int i = 0; i < (count); i++)                                                                      \
  (array)[i] = (value)

// Prints a line that the case lists under `stdout`, for what only the harness can see happen.
#define SAY(line) dprintf(STDOUT_FILENO, "%s\n", line)

#define CASE(name)                                                                                       \
  static void case_##name(void);                                                                         \
  __attribute__((constructor)) static void offer_##name(int argc, char **argv) {                         \
    if (argc > 1 && strcmp(argv[1], #name) == 0)                                                         \
      selected_case = case_##name;                                                                       \
  }                                                                                                      \
  static void case_##name(void)

static void (*selected_case)(void);
__attribute__((unused)) static char **library_paths;

int main(int argc, char **argv) {
  CHECK(selected_case);
  library_paths = argv + 2;
  selected_case();
  return 0;
}
