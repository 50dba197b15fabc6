// Regions to record on the CUDA driver's double, which runs none of them. The first argument picks a case.
#include <omp.h>
#include <string.h>

void *llvm_omp_target_alloc_shared(size_t size, int device);

typedef struct node {
  long value;
  struct node *next;
} node;

static node *push(long value, node *next) {
  node *fresh = omp_target_alloc(sizeof *fresh, 0);
  omp_target_memcpy(fresh, &(node){value, next}, sizeof *fresh, 0, 0, 0, omp_get_initial_device());
  return fresh;
}

static void linked(void) {
  node *head = push(1, push(2, NULL));
  long sum = 0, weights[4] = {77};
#pragma omp target teams distribute parallel for is_device_ptr(head) firstprivate(weights) reduction(+ : sum) \
    ompx_dyn_cgroup_mem(512)
  for (int i = 0; i < 1000000; i++)
    sum += head->next->value * weights[i % 4];
}

#pragma omp begin declare target
long twice(long value) { return 2 * value; }
long table[2], (*operation)(long) = twice;
void *pointers[3];
#pragma omp end declare target

static void moving(void) {
  long *managed = llvm_omp_target_alloc_shared(sizeof *managed, 0);
  *managed = 99, table[1] = 42;
#pragma omp target update from(operation)
  pointers[0] = omp_get_mapped_ptr(&table[1], 0), pointers[1] = operation, pointers[2] = managed;
#pragma omp target update to(table, pointers)
#pragma omp target
  *(long *)pointers[0] = ((long (*)(long))pointers[1])(operation(*(long *)pointers[2]));
}

static void two(void) {
  char first[100] = {0}, second[200] = {0};
#pragma omp target map(first) nowait
  first[0]++;
#pragma omp taskwait
#pragma omp target map(second)
  second[0]++;
}

int main(int count, char **arguments) {
  !strcmp(arguments[1], "linked") ? linked() : !strcmp(arguments[1], "moving") ? moving() : two();
}
