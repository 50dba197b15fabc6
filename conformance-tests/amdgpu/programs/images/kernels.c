#define KERNEL __attribute__((amdgpu_kernel, visibility("protected"))) void
#define GLOBAL __attribute__((visibility("protected")))

GLOBAL int seven = 7, unset, *points_to_seven = &seven;

KERNEL store(char *place, char value) { *place = value; }

// 2 KiB of group memory.
static volatile int tile[512] __attribute__((address_space(3), loader_uninitialized));

KERNEL tiled(void) { tile[__builtin_amdgcn_workitem_id_x()] = 1; }

// The explicit arguments need padding, between them and before the hidden ones.
KERNEL mixed(char first, double second, short third, const void **hidden, char last) {
  *hidden = (const void *)__builtin_amdgcn_implicitarg_ptr();
}

KERNEL fixed_stack(void) {
  volatile int values[100];
  values[seven] = 1;
  unset = values[unset];
}

__attribute__((noinline)) static int descend(int depth) {
  volatile int here = depth;
  return depth ? descend(depth - 1) + here : 0;
}

KERNEL recursive(void) { unset = descend(seven); }

// Clang 19 takes this attribute only in OpenCL and HIP.
#if __clang_major__ > 19
__attribute__((amdgpu_flat_work_group_size(1, 128))) KERNEL narrow(void) { unset = 1; }
#endif
