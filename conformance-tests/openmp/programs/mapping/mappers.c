// User-defined mappers.
#include "device.h"

typedef struct {
  int count;
  int *data;
} Vector;
#pragma omp declare mapper(Vector v) map(v, v.data[0 : v.count])
#pragma omp declare mapper(shallow : Vector v) map(v.count)

typedef struct {
  int id;
  Vector left, right;
} Pair;
#pragma omp declare mapper(Pair p) map(p.id, p.left, p.right)

typedef struct {
  int count;
  Vector *rows;
} Matrix;
#pragma omp declare mapper(Matrix m) map(m, m.rows[0 : m.count])

typedef struct {
  int question, note, answer;
} Job;
#pragma omp declare mapper(Job j) map(to : j.question) map(from : j.answer)

// Vectors of two elements each, over 0, 1, 2... in one block.
static Vector *new_vectors(int count) {
  int *numbers = malloc(2 * count * sizeof *numbers);
  Vector *vectors = malloc(count * sizeof *vectors);
  FILL(numbers, 2 * count, i);
  FILL(vectors, count, ((Vector){2, numbers + 2 * i}));
  return vectors;
}

// Checks that the vectors are whole, unmapped, and hold the negatives of their first values.
static void check_negated(const Vector *vectors, int count) {
  for (int i = 0; i < count; i++) {
    CHECK_EQ(vectors[i].data, vectors[0].data + 2 * i);
    CHECK(!is_present(&vectors[i]) && !is_present(vectors[i].data));
  }
  CHECK_EACH(vectors[0].data, 2 * count, -i);
}

#pragma omp begin declare target
static void negate(Vector *vector) { FILL(vector->data, vector->count, -vector->data[i]); }
#pragma omp end declare target

CASE(the_default_mapper_follows_the_pointer) {
  Vector vector = *new_vectors(1);
#pragma omp target data map(vector)
  {
    CHECK_EQ(device_pointer(&vector.data), device_address(vector.data));
#pragma omp target
    negate(&vector);
    CHECK_EQ(vector.data[1], 1);
  }
  check_negated(&vector, 1);
}

CASE(an_implicit_map_uses_the_mapper) {
  Vector vector = *new_vectors(1);
  uintptr_t seen;
#pragma omp target map(from : seen)
  {
    negate(&vector);
    seen = (uintptr_t)vector.data;
  }
  CHECK(seen != (uintptr_t)vector.data);
  check_negated(&vector, 1);
}

CASE(the_map_type_reaches_the_components) {
  Vector vector = *new_vectors(1);
#pragma omp target map(to : vector)
  negate(&vector);
  CHECK_EACH(vector.data, 2, i);
}

CASE(a_named_mapper_replaces_the_default) {
  Vector vector = *new_vectors(1);
#pragma omp target data map(mapper(shallow), tofrom : vector)
  {
    CHECK(!is_present(vector.data));
    set_device_int(&vector.count, 7);
  }
  CHECK_EQ(vector.count, 7);
}

CASE(updates_use_the_mapper) {
  Vector vector = *new_vectors(1);
  int *data = vector.data;
#pragma omp target enter data map(to : vector)
  data[0] = 5;
#pragma omp target update to(vector)
  CHECK_EQ(device_int(&data[0]), 5);
  CHECK_EQ(device_pointer(&vector.data), device_address(data));

  set_device_int(&data[1], 6);
#pragma omp target update from(mapper(shallow) : vector)
  CHECK_EQ(data[1], 1);
#pragma omp target update from(vector)
  CHECK_EQ(data[1], 6);
  CHECK_EQ(vector.data, data);
}

CASE(enter_and_exit_data_count_once_each) {
  Vector *vectors = new_vectors(5);
  for (int i = 0; i < 2; i++) {
#pragma omp target enter data map(to : vectors[0 : 5])
  }
#pragma omp target
  for (int i = 0; i < 5; i++)
    negate(&vectors[i]);
  for (int i = 0; i < 2; i++) {
    CHECK(is_present(&vectors[4]) && is_present(vectors[4].data));
    CHECK_EQ(vectors[4].data[1], 9);
#pragma omp target exit data map(from : vectors[0 : 5])
  }
  check_negated(vectors, 5);
}

CASE(always_reaches_the_components) {
  Vector vector = *new_vectors(1);
#pragma omp target enter data map(to : vector)
  vector.data[1] = 5;
#pragma omp target map(always, tofrom : vector)
  negate(&vector);
  CHECK_EQ(device_int(&vector.data[1]), -5);
  CHECK_EQ(vector.data[1], -5);
}

CASE(delete_reaches_the_components) {
  Vector *vectors = new_vectors(3);
  for (int i = 0; i < 2; i++) {
#pragma omp target enter data map(to : vectors[0 : 3])
  }
#pragma omp target exit data map(delete : vectors[0 : 3])
  for (int i = 0; i < 3; i++)
    CHECK(!is_present(&vectors[i]) && !is_present(vectors[i].data));
}

static void negate_section(Vector *vectors, int first, int count) {
#pragma omp target data map(vectors[first : count])
  {
    for (int i = first; i < first + count; i++)
      CHECK_EQ(device_pointer(&vectors[i].data), device_address(vectors[i].data));
#pragma omp target map(vectors[first : count])
    for (int i = first; i < first + count; i++)
      negate(&vectors[i]);
  }
}

CASE(a_section_with_an_offset) {
  Vector *vectors = new_vectors(6);
  negate_section(vectors, 2, 3);
  CHECK_EACH(vectors[0].data, 12, i >= 4 && i < 10 ? -i : i);
}

CASE(more_components_than_a_member_index_can_count) {
  Vector *vectors = new_vectors(70000);
  negate_section(vectors, 0, 70000);
  check_negated(vectors, 70000);
}

CASE(elements_may_be_empty_or_share_their_data) {
  int shared[2] = {1, 2};
  Vector vectors[3] = {{2, shared}, {0, NULL}, {2, shared}};
#pragma omp target map(vectors)
  vectors[0].data[0] = vectors[2].data[1] + (vectors[1].data == NULL);
  CHECK_EQ(shared[0], 3);
  CHECK(!is_present(shared) && !is_present(vectors));
}

CASE(members_use_their_own_mappers) {
  Vector *vectors = new_vectors(2);
  Pair pair = {1, vectors[0], vectors[1]};
#pragma omp target data map(pair)
  {
    CHECK_EQ(device_pointer(&pair.right.data), device_address(pair.right.data));
#pragma omp target map(pair)
    pair.id++, negate(&pair.left), negate(&pair.right);
  }
  CHECK_EQ(pair.id, 2);
  CHECK(!is_present(&pair));
  check_negated((Vector[]){pair.left, pair.right}, 2);
}

CASE(pointees_use_their_own_mappers) {
  Vector *vectors = new_vectors(6);
  Matrix matrices[2] = {{4, vectors}, {2, vectors + 4}};
#pragma omp target data map(matrices)
  {
    CHECK_EQ(device_pointer(&matrices[1].rows), device_address(&vectors[4]));
    CHECK_EQ(device_pointer(&vectors[5].data), device_address(vectors[5].data));
#pragma omp target map(matrices)
    for (int m = 0; m < 2; m++)
      for (int row = 0; row < matrices[m].count; row++)
        negate(&matrices[m].rows[row]);
  }
  CHECK(matrices[1].rows == vectors + 4 && !is_present(matrices));
  check_negated(vectors, 6);
}

CASE(an_array_mapped_member_by_member) {
  Job jobs[9];
  FILL(jobs, 9, ((Job){i, -1, 0}));
#pragma omp target map(jobs)
  for (int i = 0; i < 9; i++) {
    jobs[i].answer = jobs[i].question + 100;
    jobs[i].question = 0;
  }
  for (int i = 0; i < 9; i++) {
    CHECK(jobs[i].question == i && jobs[i].note == -1 && jobs[i].answer == i + 100);
    CHECK(!is_present(&jobs[i]));
  }
}
