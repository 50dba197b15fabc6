// What a GPU thread can read from the hardware, with no runtime in between. On the host it reads 0.
#pragma once

#ifdef __CUDA__
#define ON_DEVICE __attribute__((device, unused)) static inline
#else
#define ON_DEVICE __attribute__((unused)) static inline
#pragma omp begin declare target
#endif

#ifdef __NVPTX__
#define READ_REGISTER(name) \
  ({ unsigned value_; __asm__ volatile("mov.u32 %0, %%" name ";" : "=r"(value_)); value_; })
#define WAIT_FOR_BLOCK() __asm__ volatile("barrier.sync 0;" ::: "memory")
#else
#define READ_REGISTER(name) 0u
#define WAIT_FOR_BLOCK() ((void)0)
#endif

enum { WARP = 32 };

typedef struct {
  unsigned x, y, z;
} Triple;

#define READ_TRIPLE(name) \
  ((Triple){READ_REGISTER(name ".x"), READ_REGISTER(name ".y"), READ_REGISTER(name ".z")})

ON_DEVICE Triple grid_size(void) { return READ_TRIPLE("nctaid"); }
ON_DEVICE Triple block_size(void) { return READ_TRIPLE("ntid"); }
ON_DEVICE unsigned dynamic_shared_bytes(void) { return READ_REGISTER("dynamic_smem_size"); }

ON_DEVICE unsigned volume(Triple size) { return size.x * size.y * size.z; }
ON_DEVICE unsigned flatten(Triple at, Triple size) { return (at.z * size.y + at.y) * size.x + at.x; }
ON_DEVICE unsigned thread_in_block(void) { return flatten(READ_TRIPLE("tid"), block_size()); }
ON_DEVICE unsigned block_in_grid(void) { return flatten(READ_TRIPLE("ctaid"), grid_size()); }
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
