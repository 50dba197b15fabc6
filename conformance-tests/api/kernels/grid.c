// Kernels that show the shape of their launch.
#include <offload/device.h>

static uint64_t threads_per_group(void) { return olGroupSize(0) * olGroupSize(1) * olGroupSize(2); }

// Each thread writes its own index and its group's, in the order of x, then y, then z.
OL_KERNEL(indices, uint32_t *out) {
  uint64_t group = 0, thread = 0;
  for (int axis = 2; axis >= 0; axis--) {
    group = group * olNumGroups(axis) + olGroupId(axis);
    thread = thread * olGroupSize(axis) + olItemId(axis);
  }
  out += 6 * (group * threads_per_group() + thread);
  for (int axis = 0; axis < 3; axis++) {
    out[axis] = olItemId(axis);
    out[3 + axis] = olGroupId(axis);
  }
}

OL_KERNEL(count_threads, uint64_t *total) {
  if (olItemId(0) + olItemId(1) + olItemId(2) == 0)
    olAtomicAdd(total, threads_per_group());
}

OL_KERNEL(count_lanes, uint32_t *out) {
#if defined(__NVPTX__)
  *out = __nvvm_read_ptx_sreg_warpsize();
#elif defined(__AMDGPU__)
  *out = __builtin_amdgcn_wavefrontsize();
#else
  *out = 1;
#endif
}

// Each thread writes the size of the grid at its place in it. A fourth axis has one place.
OL_KERNEL(sizes, uint32_t (*out)[4]) {
  size_t place = 0;
  for (int axis = 3; axis >= 0; axis--)
    place = place * olGlobalSize(axis) + olGlobalId(axis);
  for (int axis = 0; axis < 4; axis++)
    out[place][axis] = olGlobalSize(axis);
}

OL_KERNEL(increment, uint32_t *values) { values[olGlobalId(0)]++; }

#if defined(__NVPTX__) || defined(__AMDGPU__)
#define PATIENCE (1ull << 20)
#else
#define PATIENCE (1ull << 33)
#endif

// A barrier across the grid: each group writes how many had arrived when it left. One that waits in vain,
// because the groups do not all run at once, gives up after a few seconds.
OL_KERNEL(meet, uint32_t *arrivals, uint32_t *out) {
  if (olItemId(0) == 0) {
    uint32_t seen = olAtomicAdd(arrivals, 1) + 1;
    for (uint64_t tries = 0; seen < olNumGroups(0) && tries < PATIENCE; tries++)
      seen = olAtomicLoad(arrivals);
    out[olGroupId(0)] = seen;
  }
  olGroupBarrier();
}

OL_KERNEL(increment_some, uint32_t *values, size_t count) {
  if (olGlobalIdIsBelow(0, count))
    values[olGlobalId(0)]++;
}
