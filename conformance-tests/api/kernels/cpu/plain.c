// Kernels that a CPU device calls once, with an array of pointers.
#include <stdint.h>

uint32_t counter;

void count(void **args) { counter++; }

void store(void **args) { **(uint32_t **)args[0] = *(uint32_t *)args[1]; }

// The arguments are an output array, a count, and that many words to put in the array.
void gather(void **args) {
  uint64_t *out = *(uint64_t **)args[0];
  for (uint64_t i = 0; i < *(uint64_t *)args[1]; i++)
    out[i] = *(uint64_t *)args[2 + i];
}
