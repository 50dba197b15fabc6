// What a GPU thread can read from the hardware, with no runtime in between. On the host it reads 0.
#pragma once

#ifdef __CUDA__
#define ON_DEVICE __attribute__((device, unused)) static inline
#else
#define ON_DEVICE __attribute__((unused)) static inline
#pragma omp begin declare target
#endif

typedef struct {
  unsigned x, y, z;
} Triple;

#ifdef ON_AMDGPU
// A block's 64 KiB of shared memory hold the kernel's own variables too.
enum { WARP = WAVEFRONT, AMPLE_SHARED_BYTES = 56 << 10 };
#else
enum { WARP = 32, AMPLE_SHARED_BYTES = 64 << 10 };
#endif

#ifdef __AMDGCN__
// A field of the dispatch packet. The sizes in the hidden arguments are what `omp_get_*` reads.
#define PACKET(type, offset) (*(const type *)((const char *)__builtin_amdgcn_dispatch_ptr() + (offset)))
#define READ_TRIPLE(name)                                                                                \
  ((Triple){__builtin_amdgcn_##name##_x(), __builtin_amdgcn_##name##_y(), __builtin_amdgcn_##name##_z()})
#define WAIT_FOR_BLOCK()                                                                                 \
  (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(),                  \
   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))

ON_DEVICE Triple block_size(void) {
  return (Triple){PACKET(unsigned short, 4), PACKET(unsigned short, 6), PACKET(unsigned short, 8)};
}
ON_DEVICE Triple grid_size(void) {
  Triple block = block_size();
  return (Triple){PACKET(unsigned, 12) / block.x, PACKET(unsigned, 16) / block.y, PACKET(unsigned, 20) / block.z};
}
ON_DEVICE Triple thread_index(void) { return READ_TRIPLE(workitem_id); }
ON_DEVICE Triple block_index(void) { return READ_TRIPLE(workgroup_id); }
// The group segment, less its fixed size, with which the kernel's descriptor begins.
ON_DEVICE unsigned dynamic_shared_bytes(void) {
  return PACKET(unsigned, 28) - *(const unsigned *)PACKET(unsigned long, 32);
}
#else
#ifdef __NVPTX__
#define READ_REGISTER(name) \
  ({ unsigned value_; __asm__ volatile("mov.u32 %0, %%" name ";" : "=r"(value_)); value_; })
#define WAIT_FOR_BLOCK() __asm__ volatile("barrier.sync 0;" ::: "memory")
#else
#define READ_REGISTER(name) 0u
#define WAIT_FOR_BLOCK() ((void)0)
#endif
#define READ_TRIPLE(name) \
  ((Triple){READ_REGISTER(name ".x"), READ_REGISTER(name ".y"), READ_REGISTER(name ".z")})

ON_DEVICE Triple block_size(void) { return READ_TRIPLE("ntid"); }
ON_DEVICE Triple grid_size(void) { return READ_TRIPLE("nctaid"); }
ON_DEVICE Triple thread_index(void) { return READ_TRIPLE("tid"); }
ON_DEVICE Triple block_index(void) { return READ_TRIPLE("ctaid"); }
ON_DEVICE unsigned dynamic_shared_bytes(void) { return READ_REGISTER("dynamic_smem_size"); }
#endif

ON_DEVICE unsigned volume(Triple size) { return size.x * size.y * size.z; }
ON_DEVICE unsigned flatten(Triple at, Triple size) { return (at.z * size.y + at.y) * size.x + at.x; }
ON_DEVICE unsigned thread_in_block(void) { return flatten(thread_index(), block_size()); }
ON_DEVICE unsigned block_in_grid(void) { return flatten(block_index(), grid_size()); }
ON_DEVICE unsigned thread_in_grid(void) { return block_in_grid() * volume(block_size()) + thread_in_block(); }

#ifndef __CUDA__
#pragma omp end declare target
#endif

#define CHECK_TRIPLE(triple, first, second, third)                                                       \
  do {                                                                                                   \
    CHECK_EQ((triple).x, first);                                                                         \
    CHECK_EQ((triple).y, second);                                                                        \
    CHECK_EQ((triple).z, third);                                                                         \
  } while (0)
