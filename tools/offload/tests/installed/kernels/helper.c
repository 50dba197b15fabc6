// Ids and barriers work in a source file that has no kernel. Like kernels.c, it is both C and C++.
#include <offload/device.h>

int mirror(int value) {
  int *values = (int *)olDynamicSharedMemory();
  values[olItemId(0)] = value;
  olGroupBarrier();
  return values[olGroupSize(0) - 1 - olItemId(0)];
}
