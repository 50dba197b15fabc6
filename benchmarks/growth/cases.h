// A program is a set of cases, and runs as `program CASE SIZE [IMAGE]`. Each case checks its own results.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition), exit(1)))

#define CASE(name)                                                                 \
  static void case_##name(size_t size);                                            \
  __attribute__((constructor)) static void offer_##name(int argc, char **argv) {   \
    if (argc > 2 && strcmp(argv[1], #name) == 0)                                   \
      selected_case = case_##name;                                                 \
  }                                                                                \
  static void case_##name(size_t size)

static void (*selected_case)(size_t size);
static const char *image_path;
// A driver double runs no kernel, so there is no result of one to check.
static bool kernels_run;

typedef enum { ASCENDING, DESCENDING, RANDOM } order_t;

// The numbers below `count`.
static inline size_t *in_order(order_t order, size_t count) {
  size_t *numbers = malloc(count * sizeof *numbers);
  CHECK(numbers);
  for (size_t index = 0; index < count; index++)
    numbers[index] = order == DESCENDING ? count - 1 - index : index;
  for (size_t left = count; order == RANDOM && left > 1; left--) {
    size_t other = random() % left, last = numbers[left - 1];
    numbers[left - 1] = numbers[other];
    numbers[other] = last;
  }
  return numbers;
}

int main(int argc, char **argv) {
  CHECK(selected_case);
  image_path = argv[3];
  kernels_run = !getenv("OFFLOAD_TEST_KERNELS");
  selected_case(strtoull(argv[2], NULL, 10));
}
