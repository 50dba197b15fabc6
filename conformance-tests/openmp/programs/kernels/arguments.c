// What reaches a kernel as a parameter.
#include "device.h"

int launches;
#pragma omp declare target enter(launches)

CASE(none) {
#pragma omp target
  launches++;
#pragma omp target update from(launches)
  CHECK_EQ(launches, 1);
}

// Each X(n) stands for one variable, named after a number that is never used twice.
#define THREE(X, prefix) X(prefix##0) X(prefix##1) X(prefix##2)
#define FOUR(X, prefix) THREE(X, prefix) X(prefix##3)
#define FIVE(X, prefix) FOUR(X, prefix) X(prefix##4)
#define SIX(X, prefix) FIVE(X, prefix) X(prefix##5)
#define SEVEN(X, prefix) SIX(X, prefix) X(prefix##6)
#define EIGHT(X, prefix) SEVEN(X, prefix) X(prefix##7)
#define THIRTY_TWO(X, prefix) EIGHT(X, prefix##0) EIGHT(X, prefix##1) EIGHT(X, prefix##2) EIGHT(X, prefix##3)
#define MANY(X, prefix) \
  THIRTY_TWO(X, prefix##0) THIRTY_TWO(X, prefix##1) THIRTY_TWO(X, prefix##2) THIRTY_TWO(X, prefix##3)

#define DECLARE_SCALAR(n) long scalar##n = n;
#define HASH_SCALAR(n) hash = hash * 31 + scalar##n;

// The hash depends on every argument and on their order. It is one more argument itself.
#define CHECK_SCALARS_ARRIVE(LIST)                                                                       \
  {                                                                                                      \
    LIST(DECLARE_SCALAR, 1)                                                                              \
    unsigned long hash = 0;                                                                              \
    LIST(HASH_SCALAR, 1)                                                                                 \
    unsigned long expected = hash;                                                                       \
    hash = 0;                                                                                            \
    _Pragma("omp target map(hash)") { LIST(HASH_SCALAR, 1) }                                             \
    CHECK_EQ(hash, expected);                                                                            \
  }

CASE(around_the_last_register) {
  CHECK_SCALARS_ARRIVE(THREE)
  CHECK_SCALARS_ARRIVE(FOUR)
  CHECK_SCALARS_ARRIVE(FIVE)
  CHECK_SCALARS_ARRIVE(SIX)
  CHECK_SCALARS_ARRIVE(SEVEN)
}

CASE(over_a_hundred_scalars) { CHECK_SCALARS_ARRIVE(MANY) }

#define DECLARE_ARRAY(n) int array##n[2] = {n, 0};
#define COPY_ARRAY(n) array##n[1] = array##n[0];
#define CHECK_ARRAY(n) CHECK_EQ(array##n[1], n);

CASE(dozens_of_mapped_arrays) {
  THIRTY_TWO(DECLARE_ARRAY, 1)
#pragma omp target
  { THIRTY_TWO(COPY_ARRAY, 1) }
  THIRTY_TWO(CHECK_ARRAY, 1)
}

CASE(scalars_of_every_width) {
  bool flag = true, intact = false;
  signed char byte = -3;
  short half = -300;
  long long wide = -(1LL << 50);
  float single = 1.5f;
  double real = -2.25;
  __int128 huge = (__int128)5 << 100;
#pragma omp target map(from : intact)
  intact = flag && byte == -3 && half == -300 && wide == -(1LL << 50) && single == 1.5f && real == -2.25 &&
           huge >> 100 == 5;
  CHECK(intact);
}

// A GPU sets aside the kernel's stack frame for every thread that it can hold.
#ifdef ON_GPU
enum { LARGE = 500 };
#else
enum { LARGE = 100000 };
#endif

CASE(firstprivate_aggregates_are_copies) {
  char odd[3] = {1, 2, 3};
  struct { double weight; int id; } item = {0.5, 7};
  static int large[LARGE];
  FILL(large, LARGE, i);
  int sum = 0;
#pragma omp target firstprivate(odd, item, large) map(from : sum)
  {
    sum = odd[2] + item.weight * 8 + item.id + large[LARGE - 1];
    odd[2] = item.id = large[LARGE - 1] = 0;
  }
  CHECK_EQ(sum, 3 + 4 + 7 + LARGE - 1);
  CHECK(odd[2] == 3 && item.id == 7 && large[LARGE - 1] == LARGE - 1);
  CHECK(!is_present(odd) && !is_present(&item) && !is_present(large));
}

CASE(firstprivate_ignores_a_mapped_copy) {
  int scalar = 1, array[2] = {1, 1}, sum;
#pragma omp target data map(to : scalar, array)
  {
    scalar = array[0] = 10;
#pragma omp target firstprivate(scalar, array) map(from : sum)
    sum = scalar++ + array[0]++;
    CHECK_EQ(sum, 20);
    CHECK(device_int(&scalar) == 1 && device_int(&array[0]) == 1);
  }
}

CASE(an_over_aligned_firstprivate_after_an_odd_one) {
  char odd[3] = {1, 2, 3};
  typedef int Lanes __attribute__((vector_size(64)));
  struct { Lanes lanes; } wide = {0};
  wide.lanes[15] = 4;
  int sum;
  // The kernel copies `wide` with aligned loads, which fault on a misaligned argument.
#pragma omp target firstprivate(odd, wide) map(from : sum)
  for (int i = sum = 0; i < 16; i++)
    sum += wide.lanes[i]++ * odd[i % 3];
  CHECK_EQ(sum, 4);
}

CASE(a_variable_length_array) {
  volatile int unknown = 5;
  int rows = unknown, table[rows][rows + 1];
#pragma omp target map(from : table)
  for (int row = 0; row < rows; row++)
    FILL(table[row], rows + 1, row * 6 + i);
  CHECK_EACH((int *)table, 30, i);
}
