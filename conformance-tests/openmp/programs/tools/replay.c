// Recorded kernels compute the same again, without their program.
//! skip-on.amdgpu = "it cannot be recorded"
//! skip-on.remote = "it cannot be recorded"
#include "replay.h"

#include <omp.h>

enum { COUNT = 10000 };

typedef struct Node {
  struct Node *next;
  long value;
} Node;

#pragma omp begin declare target
long twice(long value) { return 2 * value; }
long table[4] = {1, 2, 3, 4}, *cursor, (*operation)(long) = twice;
#pragma omp end declare target

CASE(pointers_variables_and_reductions_verify) {
  record_and_verify(2);
  Node *head = NULL;
  for (long value = 1; value <= 3; value++) {
    Node *fresh = omp_target_alloc(sizeof *fresh, 0);
    omp_target_memcpy(fresh, &(Node){head, value}, sizeof *fresh, 0, 0, 0, omp_get_initial_device());
    head = fresh;
  }
#pragma omp target is_device_ptr(head)
  cursor = &table[2], head->next->value = operation(50);

  static long values[COUNT];
  long sum = 0, weights[2] = {1000, 2000};
#pragma omp target teams distribute parallel for is_device_ptr(head) firstprivate(weights) reduction(+ : sum)
  for (int i = 0; i < COUNT; i++)
    sum += values[i] = operation(*cursor) + head->next->value + weights[i % 2];
  CHECK_EACH(values, COUNT, 1106 + i % 2 * 1000);
  CHECK_EQ(sum, 1606L * COUNT);
}
