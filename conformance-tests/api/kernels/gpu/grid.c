// Kernels that show the shape of their launch.
#include "kernel.h"

static uint64_t threads_per_group(void) { return __gpu_num_threads(0) * __gpu_num_threads(1) * __gpu_num_threads(2); }

// Each thread writes its own index and its group's, in the order of x, then y, then z.
KERNEL(indices, (uint32_t *, out)) {
  uint64_t group = 0, thread = 0;
  for (int axis = 2; axis >= 0; axis--) {
    group = group * __gpu_num_blocks(axis) + __gpu_block_id(axis);
    thread = thread * __gpu_num_threads(axis) + __gpu_thread_id(axis);
  }
  out += 6 * (group * threads_per_group() + thread);
  for (int axis = 0; axis < 3; axis++) {
    out[axis] = __gpu_thread_id(axis);
    out[3 + axis] = __gpu_block_id(axis);
  }
}

KERNEL(count_threads, (uint64_t *, total)) {
  if (__gpu_thread_id(0) + __gpu_thread_id(1) + __gpu_thread_id(2) == 0)
    __atomic_fetch_add(total, threads_per_group(), __ATOMIC_RELAXED);
}

KERNEL(count_lanes, (uint32_t *, out)) { *out = __gpu_num_lanes(); }

KERNEL(increment, (uint32_t *, values)) { values[__gpu_block_id(0) * __gpu_num_threads(0) + __gpu_thread_id(0)]++; }

// A barrier across the grid: each group writes how many had arrived when it left. One that waits in vain,
// because the groups do not all run at once, gives up after a few seconds.
KERNEL(meet, (uint32_t *, arrivals), (uint32_t *, out)) {
  if (__gpu_thread_id(0) == 0) {
    uint32_t seen = __atomic_add_fetch(arrivals, 1, __ATOMIC_RELAXED);
    for (int tries = 0; seen < __gpu_num_blocks(0) && tries < 1 << 20; tries++)
      seen = *(volatile uint32_t *)arrivals;
    out[__gpu_block_id(0)] = seen;
  }
  __gpu_sync_threads();
}
