// The program that most cases load.
#include <offload/device.h>

uint32_t counter;
uint32_t primes[4] = {2, 3, 5, 7};

OL_KERNEL(count) { counter++; }

OL_KERNEL(store, uint32_t *out, uint32_t value) { *out = value; }

OL_KERNEL(add, uint32_t *sum, const uint32_t *a, const uint32_t *b) { *sum = *a + *b; }

OL_KERNEL(read_primes, uint32_t *out) {
  for (int i = 0; i < 4; i++)
    out[i] = primes[i];
}

OL_KERNEL(write_primes, const uint32_t *in) {
  for (int i = 0; i < 4; i++)
    primes[i] = in[i];
}
