// The module that caller.c needs.
#include <offload/device.h>

uint32_t factor = 3;

uint32_t scale(uint32_t value) { return factor * value; }

OL_KERNEL(read_factor, uint32_t *out) { *out = factor; }
