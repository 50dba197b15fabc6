// What kernels find in their arguments and globals. Without PIE, host addresses are the same in each run.
//! flags = ["-g0", "-no-pie"]
#include "device.h"

// Tells the comparison how many words follow a pointer.
#define LABEL(type) (0x1abe11edL << 32 | sizeof(type) / sizeof(long))

typedef struct {
  long label, values[3];
} Block;

typedef struct {
  long label, id;
  Block *left, *right;
} Pair;

#define BLOCK(first) {LABEL(Block), {first, first + 1, first + 2}}

static Block one = BLOCK(10), two = BLOCK(20);
static Pair pair = {LABEL(Pair), 1, &one, &two};

long counter = 5, zeros[4];
Block *cursor;
#pragma omp declare target enter(counter, zeros, cursor)

Block linked = BLOCK(30);
#pragma omp declare target link(linked)

long twice(long number) { return 2 * number; }
long add_counter(long number) { return number + counter; }
long negated(long number) { return -number; }
#pragma omp declare target enter(negated, twice, add_counter) indirect

static void look_through(Block *block) {
#pragma omp target
  zeros[0] = block ? block->values[0] + cursor->label : 0;
}

CASE(scalars) {
  for (long round = 1; round <= 4; round++) {
    signed char byte = -round;
    int word = -1000 * round;
    float single = 0.5f * round;
    double real = -2.25 * round;
#pragma omp target
    counter = byte + word + single + real + round;
  }
}

CASE(fresh_and_present_maps) {
  for (int round = 0; round < 4; round++) {
    one.values[0]++, two.values[2]++;
#pragma omp target map(one) map(to : two)
    one.values[1] = two.values[1];
#pragma omp target data map(to : one, two)
    {
      one.values[0]++, two.values[0]++;
#pragma omp target map(one) map(always, to : two)
      one.values[1] = two.values[1];
    }
  }
}

CASE(pointers_are_translated_if_they_can_be) {
  look_through(NULL);
  look_through(&one);
#pragma omp target data map(to : one)
  {
    one.values[0] = -1;
    look_through(&one);
    look_through((Block *)&one.values[1]);
#pragma omp target update to(one.values[0 : 1])
    look_through(&one);
  }
  look_through((Block *)&zeros[2]);
}

CASE(attached_pointers) {
  for (int round = 0; round < 3; round++) {
    pair.id++, two.values[1]++;
#pragma omp target map(pair, pair.left[0 : 1], pair.right[0 : 1])
    pair.id = pair.left->label + pair.right->label;
#pragma omp target map(pair, pair.right[0 : 1])
    pair.id = pair.right->label;
  }
}

CASE(firstprivate_aggregates) {
  static struct { long label, values[200]; } large = {LABEL(large)};
  for (long round = 0; round < 3; round++) {
    one.values[2] = two.values[0] = large.values[199] = round;
#pragma omp target firstprivate(one, two)
    counter = one.values[round] + two.values[round];
#pragma omp target firstprivate(large)
    counter = large.values[round];
// With both kinds at once, LLVM 19 gives an AMD GPU other bytes for the small ones in each run.
#ifndef ON_AMDGPU
#pragma omp target firstprivate(one, two, large)
    counter = one.values[round] + two.values[round] + large.values[round];
#endif
  }
}

CASE(device_pointers) {
  Block *block = omp_target_alloc(sizeof *block, DEVICE);
  upload(block, &two, sizeof two, DEVICE);
#pragma omp target is_device_ptr(block)
  block->label++;
  omp_target_free(block, DEVICE);
}

CASE(globals_on_each_device) {
  for (int round = 0; round < 6; round++) {
    omp_set_default_device(round % 2);
    look_through(NULL);
    counter = 100 + round, zeros[round % 4] = round;
#pragma omp target update to(counter, zeros[round % 4 : 1])
    look_through(NULL);
  }
}

CASE(a_global_pointer) {
  cursor = &two;
#pragma omp target data map(to : cursor[0 : 1])
  look_through(NULL);
}

CASE(a_link_variable) {
  for (int round = 0; round < 4; round++) {
    linked.values[0]++;
#pragma omp target map(linked) device(round % 2)
    counter = linked.values[0];
  }
}

//! env.LIBOMPTARGET_DEVICE_RTL_DEBUG = "3"
CASE(the_debug_kind) { look_through(NULL); }

static void reduce(long trips) {
  long sum = 7, most = -3;
  double real = 0.5;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (long i = 0; i < trips; i++)
    sum += i;
#pragma omp target teams distribute parallel for reduction(+ : sum, real) reduction(max : most)
  for (long i = 0; i < trips; i++)
    sum += i, real += i, most = i;
#pragma omp target teams distribute reduction(+ : real) nowait
  for (long i = 0; i < trips; i++)
    real += i;
#pragma omp taskwait
}

CASE(reductions_on_each_device) {
  for (long trips = 1; trips <= 100000000; trips *= 10) {
    omp_set_default_device(1 - DEVICE);
    reduce(trips);
  }
}

// The checks that the comparison can fail damage this launch. They expect `pair` as the last argument.
CASE(everything_at_once) {
  long sum = 1;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(linked, pair, pair.left[0 : 1])
  for (long i = 0; i < 1000; i++)
    sum += pair.left->values[i % 3] + linked.values[i % 3];
}
