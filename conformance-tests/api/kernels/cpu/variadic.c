// Only a CPU device, which passes an array of pointers, can launch this with any number of arguments.
#include "kernel.h"

// The arguments are an output array, a count, and that many words to put in the array.
void gather(void **args) {
  uint64_t *out = *(uint64_t **)args[0];
  for (uint64_t i = 0; i < *(uint64_t *)args[1]; i++)
    out[i] = *(uint64_t *)args[2 + i];
}
