// A program of KERNELS target regions, each of which adds its own number.
#include "cases.h"
#include "repeat.h"

#define REGION(number)                                              \
  static void add_##number(uint64_t *sum) {                         \
    _Pragma("omp target map(sum[:1])") *sum += number;              \
  }
REPEAT(REGION)

#define NAME(number) add_##number,
static void (*const regions[])(uint64_t *) = {REPEAT(NAME)};

CASE(kernels) {
  CHECK(size == KERNELS);
  size_t *order = in_order(RANDOM, size);
  for (size_t turn = 0; turn < size; turn++) {
    uint64_t sum = 0;
    regions[order[turn]](&sum);
    CHECK(sum == size + order[turn]);
  }
}
