// `<<<...>>>` launches.
//! needs.kernels = "needed"
//! skip.clang-19 = "it has no -foffload-via-llvm"
#include "check.h"

extern "C" void *llvm_omp_target_alloc_shared(size_t bytes, int device);

static long *shared_longs(int count) {
  long *values = (long *)llvm_omp_target_alloc_shared(count * sizeof(long), 0);
  CHECK(values);
  FILL(values, count, 0);
  return values;
}

// The sizes leave padding between the packed values, and the last three go on the stack.
__global__ void echo(signed char a, long *out, short b, unsigned char c, int d, long e, bool f, unsigned g,
                     const long *h) {
  out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f, out[6] = g, out[7] = *h;
}

CASE(integers_and_pointers_arrive) {
  long *out = shared_longs(9), expected[] = {-1, -300, 200, -70000, -(1L << 40), 1, 4000000000, 9};
  out[8] = 9;
  echo<<<1, 1>>>(-1, out, -300, 200, -70000, -(1L << 40), true, 4000000000, out + 8);
  CHECK_EACH(out, 8, expected[i]);
}

template <typename T> __global__ void add(T *total, T amount) {
  __atomic_fetch_add(total, amount, __ATOMIC_RELAXED);
}

// This `dim3` has no constructor that takes them all.
static dim3 dimensions(unsigned x, unsigned y, unsigned z) {
  dim3 all(x);
  all.y = y, all.z = z;
  return all;
}

CASE(each_thread_of_the_grid_runs_once) {
  long *totals = shared_longs(2);
  add<<<7, 6>>>(totals, 1L);
  add<<<dimensions(2, 3, 5), dimensions(7, 11, 0)>>>(totals + 1, 1L);
  CHECK_EQ(totals[0], 42);
  CHECK_EQ(totals[1], 2310);
}

static long launch_three(long *total) {
  add<<<3, 1>>>(total, 1L);
  return *total;
}

CASE(a_launch_may_lie_in_the_arguments_of_another) {
  long *totals = shared_longs(2);
  add<<<5, 1>>>(totals, launch_three(totals + 1));
  CHECK_EQ(totals[0], 15);
}

__global__ void quadruple(float a, long *out, char b, double c, float d) {
  out[0] = 4 * a, out[1] = 4 * b, out[2] = 4 * c, out[3] = 4 * d;
}

CASE(floating_point_values_arrive) {
  long *out = shared_longs(4), expected[] = {6, 28, -9, 1};
  quadruple<<<1, 1>>>(1.5f, out, 7, -2.25, 0.25f);
  CHECK_EACH(out, 4, expected[i]);
}

// A CPU has registers for eight floating-point values and six others. The rest share the stack, in order.
__global__ void spill(long *out, double a, int b, float c, char d, double e, long f, float g, short h, double i,
                      float j, double k, float l, int m, float n, signed char o, double p, long q, float r) {
  out[0] = 2 * a, out[1] = b, out[2] = 2 * c, out[3] = d, out[4] = 2 * e, out[5] = f, out[6] = 2 * g, out[7] = h;
  out[8] = 2 * i, out[9] = 2 * j, out[10] = 2 * k, out[11] = 2 * l, out[12] = m, out[13] = 2 * n, out[14] = o;
  out[15] = 2 * p, out[16] = q, out[17] = 2 * r;
}

CASE(both_kinds_of_value_spill_to_the_stack) {
  long *out = shared_longs(18);
  long expected[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 13, 15, -16, -17, -18, 19, 1L << 40, 21};
  spill<<<1, 1>>>(out, 0.5, 2, 1.5f, 4, 2.5, 6, 3.5f, 8, 4.5, 5.5f, 6.5, 7.5f, -16, -8.5f, -18, 9.5, 1L << 40, 10.5f);
  CHECK_EACH(out, 18, expected[i]);
}

