// A kernel that needs more stack than a device starts with.
#include <offload/device.h>

// Recursion hides the need from the driver, which would otherwise grow the stack by itself.
__attribute__((noinline)) static uint32_t descend(uint32_t depth) {
  volatile uint32_t frame[64];
  for (int i = 0; i < 64; i++)
    frame[i] = depth;
  uint32_t below = depth ? descend(depth - 1) : 0;
  return below + frame[below % 64];
}

// Each thread sums the numbers up to `depth`, with a little over 256 bytes of stack for each.
OL_KERNEL(recurse, uint32_t *out, uint32_t depth) { out[olItemId(0)] = descend(depth); }
