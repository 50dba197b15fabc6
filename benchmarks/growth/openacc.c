// OpenACC's queues, at any number.
#include "cases.h"

CASE(queues) {
  enum { ROUNDS = 20 };
  size_t *counts = calloc(size, sizeof *counts);
  for (int round = 0; round < ROUNDS; round++) {
    for (size_t queue = 0; queue < size; queue++) {
      size_t *count = counts + queue;
#pragma acc serial copy(count[:1]) async(queue)
      ++*count;
    }
#pragma acc wait
  }
  for (size_t queue = 0; queue < size; queue++)
    CHECK(counts[queue] == ROUNDS);
}
