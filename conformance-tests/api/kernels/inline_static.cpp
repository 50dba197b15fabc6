// GCC marks an inline function's static as STB_GNU_UNIQUE: the dynamic linker then shares it between
// all loads and refuses to unload the first.
#include <offload/device.h>

inline uint32_t &calls() {
  static uint32_t count;
  return count;
}

OL_KERNEL(count_calls, uint32_t *out) { *out = ++calls(); }
