// OpenMP's data and tasks, at any size.
#include "cases.h"
#include <omp.h>
#include <pthread.h>

// Each cell's first half is a mapping of its own.
static void mappings(size_t count, order_t entering, order_t leaving) {
  size_t(*cells)[4] = calloc(count, sizeof *cells), *order = in_order(entering, count);
  for (size_t turn = 0; turn < count; turn++) {
    size_t *cell = cells[order[turn]];
    cell[0] = order[turn];
#pragma omp target enter data map(to : cell[:2])
  }
  for (size_t turn = 0; turn < count; turn += 16) {
    size_t *cell = cells[order[turn]];
#pragma omp target map(present, alloc : cell[:2])
    cell[1] = cell[0] + 1;
    CHECK(cell[1] == 0);
    cell[2] = cell[0] + 1;
  }
  order = in_order(leaving, count);
  for (size_t turn = 0; turn < count; turn++) {
    size_t *cell = cells[order[turn]];
    cell[0] = -1;
#pragma omp target exit data map(from : cell[:2])
    CHECK(cell[0] == order[turn] && cell[1] == cell[2] && !omp_target_is_present(cell, 0));
  }
}

CASE(mappings_ascending) { mappings(size, ASCENDING, ASCENDING); }
CASE(mappings_descending) { mappings(size, DESCENDING, DESCENDING); }
CASE(mappings_random) { mappings(size, RANDOM, RANDOM); }

typedef struct {
  size_t length, *values;
} vector_t;
#pragma omp declare mapper(vector_t vector) map(vector, vector.values[:vector.length])

// `order` is that of the vectors' values in memory.
static void mapper(size_t count, order_t order) {
  vector_t *vectors = malloc(count * sizeof *vectors);
  size_t(*cells)[4] = calloc(count, sizeof *cells), *places = in_order(order, count);
  for (size_t index = 0; index < count; index++) {
    vectors[index] = (vector_t){2, cells[places[index]]};
    vectors[index].values[0] = index;
  }
#pragma omp target data map(vectors[:count])
  {
#pragma omp target map(vectors[:count])
    for (size_t index = 0; index < count; index++)
      vectors[index].values[1] = vectors[index].values[0] + vectors[index].length;
#pragma omp target update from(vectors[:count])
    CHECK(vectors[count - 1].values[1] == count + 1);
  }
  for (size_t index = 0; index < count; index++)
    CHECK(vectors[index].values == cells[places[index]] && vectors[index].values[1] == index + 2);
}

CASE(mapper_ascending) { mapper(size, ASCENDING); }
CASE(mapper_descending) { mapper(size, DESCENDING); }
CASE(mapper_random) { mapper(size, RANDOM); }

// As many independent chains of regions, all under way at once.
CASE(nowait_chains) {
  enum { ROUNDS = 20 };
  size_t *counts = calloc(size, sizeof *counts);
  for (int round = 0; round < ROUNDS; round++)
    for (size_t *count = counts; count < counts + size; count++) {
#pragma omp target nowait map(count[:1]) depend(inout : count[0])
      ++*count;
    }
#pragma omp taskwait
  for (size_t index = 0; index < size; index++)
    CHECK(counts[index] == ROUNDS);
}

static void *offload_repeatedly(void *unused) {
  static size_t step[1] = {3};
  size_t sum = 0;
  for (int round = 0; round < 2000; round++) {
#pragma omp target map(sum) map(to : step)
    sum += step[0];
  }
  CHECK(sum == 6000);
  return NULL;
}

CASE(threads) {
  pthread_t threads[size];
  for (size_t index = 0; index < size; index++)
    CHECK(!pthread_create(&threads[index], NULL, offload_repeatedly, NULL));
  for (size_t index = 0; index < size; index++)
    CHECK(!pthread_join(threads[index], NULL));
}

// The size is in MiB.
CASE(array) {
  size_t count = (size << 20) / sizeof(size_t), *array = malloc(size << 20);
  CHECK(array);
  for (size_t index = 0; index < count; index++)
    array[index] = index;
#pragma omp target map(array[:count])
  for (size_t index = 0; index < count; index++)
    array[index] += 2 * index;
  for (size_t index = 0; index < count; index++)
    CHECK(array[index] == 3 * index);
}
