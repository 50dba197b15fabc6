// Parameters of `<<<...>>>` launches that a CPU device learns from debug information.
//! cpu-only = "a GPU's image gives the layout of its parameters"
//! skip.clang-19 = "it has no -foffload-via-llvm"
#include "check.h"

extern "C" void *llvm_omp_target_alloc_shared(size_t bytes, int device);

enum { RESULTS = 32 };

// Each kernel writes 1, 2, 3 and so on.
#define CHECK_COUNTS_TO(last, kernel, ...)                                                                             \
  do {                                                                                                                 \
    long *out = (long *)llvm_omp_target_alloc_shared(RESULTS * sizeof(long), 0);                                       \
    CHECK(out);                                                                                                        \
    FILL(out, RESULTS, 0);                                                                                             \
    kernel<<<1, 1>>>(out, __VA_ARGS__);                                                                                \
    CHECK_EACH(out, last, i + 1);                                                                                      \
  } while (0)

template <typename... T> __device__ void put(long *out, T... values) { ((*out++ = values), ...); }

template <typename A, typename B> struct Pair {
  A a;
  B b;
};

__global__ void pairs(long *out, Pair<int, float> mixed, Pair<float, float> floats, Pair<double, long> float_first,
                      Pair<long, double> float_last, Pair<Pair<float, float>, float> nested, int last) {
  put(out, mixed.a, mixed.b, floats.a, floats.b, float_first.a, float_first.b, float_last.a, float_last.b, nested.a.a,
      nested.a.b, nested.b, last);
}

CASE(small_structs_arrive_in_both_kinds_of_register) {
  CHECK_COUNTS_TO(12, pairs, {1, 2}, {3, 4}, {5, 6}, {7, 8}, {{9, 10}, 11}, 12);
}

// One register is left for `c`, which needs two, so `d` gets it.
__global__ void crowded(long *out, Pair<long, long> a, Pair<long, long> b, Pair<long, long> c, long d,
                        Pair<long, double> e, double f) {
  put(out, a.a, a.b, b.a, b.b, c.a, c.b, d, e.a, e.b, f);
}

CASE(a_struct_that_does_not_fit_the_registers_goes_whole_on_the_stack) {
  CHECK_COUNTS_TO(10, crowded, {1, 2}, {3, 4}, {5, 6}, 7, {8, 9}, 10);
}

struct Odd {
  char bytes[3];
};

struct Large {
  static constexpr int SIDE = 16;
  short tag;
  double weights[SIDE][SIDE];
};

__global__ void weigh(long *out, char first, Odd odd, Large large, int last) {
  put(out, first, odd.bytes[2], large.tag, large.weights[15][15], last);
}

CASE(a_large_struct_arrives) {
  Large large = {3, {}};
  large.weights[15][15] = 4;
  CHECK_COUNTS_TO(5, weigh, 1, {{0, 0, 2}}, large, 5);
}

struct Empty {};

struct Derived : Empty, Pair<float, float> {
  unsigned low : 3, high : 20;
  float last;
};

union Either {
  float real;
  int whole;
};

struct __attribute__((packed)) Tight {
  char tag;
  int value;
};

enum class Step : signed char { Back = -1 };

extern "C" __global__ void unusual(long *out, Derived derived, Empty, Step step, Either either, Tight tight, int last) {
  put(out, derived.b, derived.low, derived.high, derived.last, -5 * (int)step, either.whole, tight.value, last);
}

CASE(bases_bit_fields_unions_and_enums_arrive_in_an_extern_c_kernel) {
  CHECK_COUNTS_TO(8, unusual, {{}, {0, 1}, 2, 3, 4}, {}, Step::Back, {.whole = 6}, {0, 7}, 8);
}

struct alignas(16) Quad {
  float values[8];
};

// Three words come before `quad` on the stack.
__global__ void aligned(long *out, Pair<Pair<long, long>, long> before, Quad quad) {
  put(out, before.b, quad.values[0], quad.values[7]);
}

CASE(an_aligned_struct_arrives) { CHECK_COUNTS_TO(3, aligned, {{}, 1}, {{2, 0, 0, 0, 0, 0, 0, 3}}); }

template <typename F> __global__ void apply(long *out, F function) { function(out); }

CASE(a_lambda_arrives_with_its_captures) {
  long one = 1;
  double two = 2;
  auto function = [=] __device__(long *out) { put(out, one, two); };
  CHECK_COUNTS_TO(2, apply, function);
}

struct Owner {
  long value;
  __host__ __device__ ~Owner() {}
};

__global__ void own(long *out, Owner owner) { put(out, owner.value); }

//! status = 1
//! error = ["Owner", "pointer"]
CASE(a_class_with_a_destructor_is_refused) { CHECK_COUNTS_TO(1, own, {1}); }

__attribute__((nodebug)) __global__ void undescribed(long *out, Odd odd) { put(out, odd.bytes[0]); }

//! status = 1
//! error = ["Odd", "*compile with -g*"]
CASE(a_struct_is_refused_without_debug_information) { CHECK_COUNTS_TO(1, undescribed, {{1}}); }

// Debug information would look the same if the wrapper were packed, and so not aligned.
__global__ void wrapped(long *out, Pair<Pair<long, long>, long> before, Pair<Quad, Quad> quads) { put(out, before.b); }

//! status = 1
//! error = ["alignas"]
CASE(an_alignment_that_is_in_doubt_is_refused) { CHECK_COUNTS_TO(1, wrapped, {{}, 1}, {}); }

struct Flags {
  unsigned bits : 16;
};

struct __attribute__((packed)) Crammed {
  short tag;
  Flags flags;
};

__global__ void crammed(long *out, Crammed value) { put(out, value.tag); }

//! status = 1
//! error = ["Crammed", "pointer"]
CASE(a_packing_that_is_in_doubt_is_refused) { CHECK_COUNTS_TO(1, crammed, {1, {}}); }
