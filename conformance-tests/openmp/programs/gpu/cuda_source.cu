// `<<<...>>>` launches with what only a GPU takes.
//! targets = "gpu"
//! needs.kernels = "needed"
#include "check.h"
#include "gpu.h"

extern "C" void *llvm_omp_target_alloc_shared(size_t bytes, int device);

template <typename T> static T *shared_zeros(int count) {
  void *values = llvm_omp_target_alloc_shared(count * sizeof(T), 0);
  CHECK(values);
  return (T *)memset(values, 0, count * sizeof(T));
}

struct Odd {
  char bytes[3];
};

struct Large {
  short tag;
  double weights[20];
};

__global__ void weigh(char first, Odd odd, Large large, int last, double *out) {
  out[0] = first, out[1] = odd.bytes[2], out[2] = large.tag, out[3] = large.weights[19], out[4] = last;
}

CASE(structures_arrive_by_value) {
  double *out = shared_zeros<double>(5);
  Large large = {3, {}};
  large.weights[19] = 4;
  weigh<<<1, 1>>>(1, Odd{{0, 0, 2}}, large, 5, out);
  CHECK_EACH(out, 5, i + 1);
}

__global__ void measure(Triple *sizes) {
  if (thread_in_grid() == 0)
    sizes[0] = grid_size(), sizes[1] = block_size();
}

CASE(the_grid_has_three_dimensions) {
  Triple *sizes = shared_zeros<Triple>(2);
  dim3 grid(2), block(7);
  grid.y = 3, grid.z = 5, block.y = 4, block.z = 6;
  measure<<<grid, block>>>(sizes);
  CHECK_TRIPLE(sizes[0], 2, 3, 5);
  CHECK_TRIPLE(sizes[1], 7, 4, 6);
}

// Reverses each block's numbers through static shared memory, and doubles them through the dynamic one.
__global__ void reverse(int *out, int bytes) {
  __shared__ int fixed[64];
  extern __shared__ int dynamic[];
  int *last = dynamic + bytes / sizeof(int) - 64;
  fixed[thread_in_block()] = last[thread_in_block()] = thread_in_grid();
  WAIT_FOR_BLOCK();
  out[thread_in_grid()] = fixed[63 - thread_in_block()] + last[63 - thread_in_block()];
  out[128] = dynamic_shared_bytes();
}

CASE(static_and_dynamic_shared_memory) {
  const int sizes[] = {256, 4096, AMPLE_SHARED_BYTES};
  for (int bytes : sizes) {
    int *out = shared_zeros<int>(129);
    reverse<<<2, 64, bytes>>>(out, bytes);
    CHECK_EQ(out[128], bytes);
    CHECK_EACH(out, 128, 2 * (i ^ 63));
  }
}

__global__ void store_one(int *pointer) { *pointer = 1; }

//! env = { CUDA_DOUBLE_FAULT = "store_one", HSA_DOUBLE_FAULT = "store_one" }
//! needs.kernels = "unchecked"
//! status = 1
//! error = ["*store_one*"]
CASE(a_fault_names_the_kernel) { store_one<<<1, 1>>>((int *)8); }
